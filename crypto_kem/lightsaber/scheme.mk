FAMILY := saber
LEVEL := 1

L := 2
MU := 10
ET := 3

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := LightSaber
KAT := dc2233ae221cfabbb1db5ab1a76c93967d37de9f87a8092561f95ab28eff6061
KAT100 := d15eabf67e7a00aa1429369d2dd3c54a091c3bc33c733a7c50963b4d3b68f347
REJECTION_KAT := d753e72226983d3d02c5c5a3968b416440c6d9c17b5ad2f55cae6e1825424e75
