FAMILY := saber
LEVEL := 5

L := 4
MU := 6
ET := 6

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := FireSaber
KAT := 937d9b2e139112e13d4093a6afe715deff476e4d578208b9e8e1809de43835cd
KAT100 := f1cbf649d410da9fdb32dfeb7963b2b6e91c199c3e7208ed487116aa1462978a
REJECTION_KAT := b41231e42ff24814b03ff46f4b07924008a6c5c913ea3d26bb4b7c00f8670f94
