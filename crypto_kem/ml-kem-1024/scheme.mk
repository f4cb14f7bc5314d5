FAMILY := mlkem
LEVEL := 5

K := 4
ETA1 := 2
DU := 11
DV := 5

# Known answers; docs/known-answers.md defines each digest and gives its source.
KAT_HEADER := ML-KEM-1024
KAT := f580d851e5fb27e6876e5e203fa18be4cdbfd49e05d48fec3d3992c8f43a13e6
KAT100 := c8234999c771024b46ebf8aa0691e86651e96f8e2457a405cc46d939fb698127
REJECTION_KAT := 289cae9f20afe2761564f456f72f73be4c3b2f69b7248429095abefd65bb13a5
