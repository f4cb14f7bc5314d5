FAMILY := ntru
LEVEL := 1

N := 509
LOG_Q := 11
PK_BYTES := 699
SK_BYTES := 935

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := ntruhps2048509
KAT := fc314366fbe795e2db6d29abb9f5b2ff43f0f608d0bd66161f9450364f0d271b
KAT100 := f85cbfd585ee9e03feb10817f7a4ba42695a67af95db383c5ebbc2beab27e6bc
REJECTION_KAT := 9f6c191b336b698badc25ea8dc102baa381a7baa29da2fd57e2d1c7e2a131f1d
