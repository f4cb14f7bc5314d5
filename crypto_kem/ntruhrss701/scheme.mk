FAMILY := ntru
LEVEL := 3

HRSS := 1
N := 701
LOG_Q := 13
PK_BYTES := 1138
SK_BYTES := 1450

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := ntruhrss701
KAT := 501e000c3eb374ffbfb81b0f16673a6282116465936608d7d164b05635e769e8
KAT100 := 1e7c8e02f7dc1a9796332d60d1b08995fff5dfe81f2ae7394ec2f4816dedf4b6
REJECTION_KAT := 747767b6e40c6318470084f0daacee99d528708c9256ffaf170c9d23b6a9de29
