from kemrig.cli import main

main()
