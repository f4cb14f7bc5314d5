FAMILY := mlkem
LEVEL := 3

K := 3
ETA1 := 2
DU := 10
DV := 4

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := ML-KEM-768
KAT := 5352539586b6c3df58be6158a6250aeff402bd73060b0a3de68850ac074c17c3
KAT100 := b87497154830f7b9f2b2c67041e33b1a840a4515957d07825bfdea8924a254f4
REJECTION_KAT := 37e2edac6463cc33a7f2ac73b200e025cbd20b5b7a5b4f8eccd8ef79a719afe7
