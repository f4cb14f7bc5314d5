/* What sources that serve both Neon and AVX2 need, besides the operators on GCC's vector types.
 * avx2/simd.h is its twin. A "half" is 16 bytes of a vector, so here the whole of it. */
#ifndef KEMRIG_NEON_SIMD_H
#define KEMRIG_NEON_SIMD_H

#include <arm_neon.h>

#include "compiler.h"
#include "little_endian_only.h"

#define SIMD_BYTES 16
#define SIMD_LANES 8 /* of 16 bits */

typedef uint8x16_t simd_u8;
typedef int16x8_t simd_i16;
typedef uint16x8_t simd_u16;
typedef uint32x4_t simd_u32;

/* No load or store needs alignment. */
INLINE simd_u8 simd_load8(const void *from)
{
    return vld1q_u8(from);
}

INLINE simd_u16 simd_load16(const uint16_t *from)
{
    return vld1q_u16(from);
}

INLINE void simd_store8(void *to, simd_u8 x)
{
    vst1q_u8(to, x);
}

INLINE void simd_store16(uint16_t *to, simd_u16 x)
{
    vst1q_u16(to, x);
}

/* Half k comes from `stride` * k bytes on. */
INLINE simd_u8 simd_load_halves(const void *from, int stride)
{
    (void)stride;
    return vld1q_u8(from);
}

/* Within each half, byte i of the result is byte index[i] of the table, or 0 for the index 255. */
INLINE simd_u8 simd_lookup(simd_u8 table, simd_u8 index)
{
    return vqtbl1q_u8(table, index);
}

INLINE simd_u16 simd_reverse(simd_u16 x)
{
    x = vrev64q_u16(x);
    return vextq_u16(x, x, 4);
}

/* The lanes of a, then of b, as signed bytes. They must fit. */
INLINE simd_u8 simd_narrow(simd_i16 a, simd_i16 b)
{
    return vuzp1q_u8(vreinterpretq_u8_s16(a), vreinterpretq_u8_s16(b));
}

/* The same from 32 bits to 16. */
INLINE simd_i16 simd_narrow32(simd_u32 a, simd_u32 b)
{
    return vuzp1q_s16(vreinterpretq_s16_u32(a), vreinterpretq_s16_u32(b));
}

INLINE simd_i16 simd_load_widened(const int8_t *from)
{
    return vmovl_s8(vld1_s8(from));
}

/* round(a * c / 2^15). */
INLINE simd_i16 simd_scale(simd_i16 a, int16_t c)
{
    return vqrdmulhq_n_s16(a, c);
}

#endif
