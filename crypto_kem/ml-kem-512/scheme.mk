FAMILY := mlkem
LEVEL := 1

K := 2
ETA1 := 3
DU := 10
DV := 4

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := ML-KEM-512
KAT := c70041a761e01cd6426fa60e9fd6a4412c2be817386c8d0f3334898082512782
KAT100 := ba9b9f86b71dab2ff4c63593f72eb3a1a5dbeee6626fbee301b3394fdecf8629
REJECTION_KAT := fc45ea341c7fe70636b5b4322c7667752e0b4aa7f18fd22ea49a7977b1298b40
