FAMILY := mlkem
LEVEL := 1
ROUND3 := 1

K := 2
ETA1 := 3
DU := 10
DV := 4

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := Kyber512
KAT := bb0481d3325d828817900b709d23917cefbc10026fc857f098979451f67bb0ca
KAT100 := e9c2bd37133fcb40772f81559f14b1f58dccd1c816701be9ba6214d43baf4547
REJECTION_KAT := b87bf9e9c1f533ed0a93ea332c5bdaea265d4545f0932fcebd41928be46fd6df
