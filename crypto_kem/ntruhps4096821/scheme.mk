FAMILY := ntru
LEVEL := 5

N := 821
LOG_Q := 12
PK_BYTES := 1230
SK_BYTES := 1590

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := ntruhps4096821
KAT := 1a8382ae0c801a43cf461c98d22743f5b2d8a1ffed1b1df0dd767de2c2874597
KAT100 := 95235f04c6206a82477fd5a877f184e99906d658a242dcd7ebb8337048129a4b
REJECTION_KAT := a9c6bf03d0a0c605640ed58be3760eaf2c2cb272d7ebd8c84e3539d7a0fdd727
