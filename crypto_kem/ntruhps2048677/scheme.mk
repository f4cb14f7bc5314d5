FAMILY := ntru
LEVEL := 3

N := 677
LOG_Q := 11
PK_BYTES := 930
SK_BYTES := 1234

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := ntruhps2048677
KAT := 33e2cad6c2a2f17991517050d7a1b745908c84b8283a4e0f07dbe6f62d166507
KAT100 := 0e1d2eccfbc6e4f4d6f139b21de27417316202a5c113602d25704316aebb9303
REJECTION_KAT := f7b5ef1388025cfa60138306b256a163d4c8e42ec722597e9ad9f88f51b8ee2b
