# Portable C, written to be read beside FIPS 203.
ARITHMETIC ?= ref/arithmetic.c
CODEC ?= ref/codec.c
SAMPLE ?= ref/sample.c
KERNEL_STACK ?= 1536
