# Portable C, written to be read beside the specification.
MUL ?= ref/multiply.c
CODEC ?= ref/codec.c
KERNEL_STACK ?= 2048
