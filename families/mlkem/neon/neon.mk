ARCH ?= aarch64
ARITHMETIC ?= neon/ntt.c neon/arithmetic.c
CODEC ?= neon/codec.c
SAMPLE ?= neon/sample.c
KERNEL_STACK ?= (200*(K*K+1)+768)
