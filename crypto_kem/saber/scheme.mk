FAMILY := saber
LEVEL := 3

L := 3
MU := 8
ET := 4

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := Saber
KAT := c9e2c16f41f162c607a1d5704107159e5e12713b9bb8c356b1d68b216e79096e
KAT100 := 4066d962d8e71dad0b389d321771dd509cd273ec266e032029995516fb351053
REJECTION_KAT := beef3e63f5caa9e2ffd8550a0f5958dd2c59e65492674cfce7ea6928c6fcfdb7
