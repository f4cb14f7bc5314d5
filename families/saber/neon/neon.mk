# Everything but the multiplier, shared so that the Neon variants differ in that alone.
ARCH ?= aarch64
SIMD := neon
CODEC ?= neon/codec.c
