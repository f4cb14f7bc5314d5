FAMILY := mlkem
LEVEL := 5
ROUND3 := 1

K := 4
ETA1 := 2
DU := 11
DV := 5

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := Kyber1024
KAT := 5afcf2a568ad32d49b55105b032af1850f03f3888ff9e2a72f4059c58e968f60
KAT100 := 89248f2f33f7f4f7051729111f3049c409a933ec904aedadf035f30fa5646cd5
REJECTION_KAT := 334a670df7be7d2e784de2b7a0e8673dfbeab604f3e00aabd079ef44464d77aa
