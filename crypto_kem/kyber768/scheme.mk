FAMILY := mlkem
LEVEL := 3
ROUND3 := 1

K := 3
ETA1 := 2
DU := 10
DV := 4

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := Kyber768
KAT := 89e82a5bf2d4ddb2c6444e10409e6d9ca65dafbca67d1a0db2c9b54920a29172
KAT100 := a1e122cad3c24bc51622e4c242d8b8acbcd3f618fee4220400605ca8f9ea02c2
REJECTION_KAT := a5a52a8a840132e3bbc0afcd53c1572f142660423d3c1d7dd4cfba86c5c7a577
