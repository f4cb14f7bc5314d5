# NTRU (round 3): NTRU-HPS and NTRU-HRSS.
# scheme.mk has set the parameters, and the recipe has filled the slots of poly.h.
SLOTS += MUL S2_INV S3_MUL S3_INV CODEC COEFFS
FAMILY_SOURCES := kem.c dpke.c
PRIMITIVES := KECCAK $(if $(HRSS),,SORT)
PROMISES ?= wipes-stack reports-random-failure
# Adding 2(x - 1)x^i to an NTRU-HRSS ciphertext often gives a valid one, of another plaintext.
SCHEME_TRAITS += $(if $(HRSS),valid-neighbours)

DEFINES += -DNTRU_N=$(N) -DNTRU_LOG_Q=$(LOG_Q) -DNTRU_HRSS=$(if $(HRSS),1,0)
DEFINES += -DNTRU_PK_BYTES=$(PK_BYTES) -DNTRU_SK_BYTES=$(SK_BYTES)

# Bytes of stack under the deepest kernel: a C expression, without spaces.
KERNEL_STACK ?= (48*PADDED)
DEFINES_kem.c := -DKERNEL_STACK=$(KERNEL_STACK)

# Operand types: element, count, count with padding, and the bound on a value.
DEGREE := $(call calculate,$(N) - 1)
PADDED := $(call calculate,($(N) + 31) / 32 * 32)
TYPES += rq=uint16,$(N),$(PADDED) small=int8,$(DEGREE),$(PADDED),1
TYPES += sq_bytes=uint8,$(PK_BYTES) s3_bytes=uint8,$(call calculate,($(DEGREE) + 4) / 5)
TYPES += iid_bytes=uint8,$(DEGREE) fixed_type_bytes=uint8,$(call calculate,30 * $(DEGREE) / 8)

# The tests alter bytes on both sides of this offset. The last byte holds any spare bits.
CT_BOUNDARIES := $(call calculate,$(PK_BYTES) - 1)

# For files of vectors, the bytes of pk, sk, ct and ss. Others' kernels are compared modulo MODULUS.
KAT_SIZES := $(PK_BYTES) $(SK_BYTES) $(PK_BYTES) 32
MODULUS := $(call calculate,1 << $(LOG_Q))

HEADLINE_KERNEL := rq_mul
KERNELS += rq_mul(out:rq,in:rq,in:rq) s3_mul(out:small,in:small,in:small)
KERNELS += s2_inv(out:rq,in:rq) s3_inv(out:small,in:small)
KERNELS += sq_encode(out:sq_bytes,in:rq) sq_decode(out:rq,in:sq_bytes)
KERNELS += s3_encode(out:s3_bytes,in:small) s3_decode(out:small,in:s3_bytes)
KERNELS += s3_from_rq(out:small,in:rq) small_from_rq(out:small,in:rq):status
KERNELS += sample_iid(out:small,in:iid_bytes)
KERNELS += $(if $(HRSS),hrss_lift(out:rq,in:small),sample_fixed_type(out:small,in:fixed_type_bytes))
SLOW_KERNELS := s2_inv s3_inv
