/* Encoding and compression (FIPS 203, section 4.2.1). */
#include "bit_fields.h"
#include "codec_widths.h"
#include "ct.h"
#include "poly.h"
#include "residue.h"

void poly_encode(uint8_t *bytes, const poly *f)
{
    uint16_t values[N];
    for (size_t i = 0; i < N; i++)
        values[i] = (uint16_t)(f->c[i] + (Q & ct_negative_mask(f->c[i])));
    pack_bits(bytes, values, N, 12);
}

void poly_decode(poly *f, const uint8_t *bytes)
{
    unpack_bits((uint16_t *)f->c, bytes, N, 12);
    for (size_t i = 0; i < N; i++)
        f->c[i] = residue(f->c[i], MOD_Q);
}

/* round(2^d x / Q) mod 2^d, which is the same for x and x + Q. */
static void poly_compress(uint8_t *bytes, const poly *f, unsigned d)
{
    uint16_t values[N];
    for (size_t i = 0; i < N; i++)
        values[i] = (uint16_t)nearest_quotient(f->c[i] * (1 << d), MOD_Q);
    pack_bits(bytes, values, N, d);
}

/* round(Q y / 2^d). A compiler that knew y to be a bit of the message could branch on it. */
static void poly_decompress(poly *f, const uint8_t *bytes, unsigned d)
{
    unpack_bits((uint16_t *)f->c, bytes, N, d);
    for (size_t i = 0; i < N; i++)
        f->c[i] = residue((Q * ct_opaque(f->c[i]) + (1 << (d - 1))) >> d, MOD_Q);
}

DEFINE_COMPRESSION(u, DU)
DEFINE_COMPRESSION(v, DV)
DEFINE_COMPRESSION(message, 1)
