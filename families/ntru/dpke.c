/* Loops run over the padding where that keeps it zero, so that compilers vectorise them whole. */
#include "dpke.h"

#include "ct.h"

static void rq_from_small(uint16_t *restrict h, const int8_t *restrict f)
{
    for (int i = 0; i < PADDED; i++)
        h[i] = (uint16_t)f[i];
}

/* h <- h + scale*f. */
INLINE void rq_add_multiple(uint16_t *restrict h, int scale, const uint16_t *restrict f)
{
    for (int i = 0; i < PADDED; i++)
        h[i] = (uint16_t)(h[i] + scale * f[i]);
}

static void reduce_modulo_phi(uint16_t *f)
{
    uint16_t last = f[N - 1];
    for (int i = 0; i < N; i++)
        f[i] -= last;
}

/* Public keys and ciphertexts are multiples of x - 1, which fixes their last coefficient. */
static void rq_decode_sum_zero(uint16_t *f, const uint8_t *bytes)
{
    sq_decode(f, bytes);
    uint16_t sum = 0;
    for (int i = 0; i < PADDED; i++)
        sum += f[i];
    f[N - 1] = (uint16_t)-sum;
}

/* v = 1/f in Sq, by Newton's method. If e = 1 - f*v is zero in its low k bits, then v*(1 + e) is
 * right in 2k bits, and v*(1 + e + e^2) in 3k. */
static NOINLINE void sq_inv(uint16_t *v, const uint16_t *f)
{
    uint16_t minus_e[PADDED] ALIGNED, product[PADDED] ALIGNED;
    s2_inv(v, f);
    for (int bits = 1; bits < LOG_Q; bits *= 2) {
        rq_mul(minus_e, f, v);
        minus_e[0]--;
        if (2 * bits < LOG_Q && 3 * bits >= LOG_Q) { /* one more product saves a step of two */
            rq_mul(product, minus_e, minus_e);
            rq_add_multiple(minus_e, -1, product);
            bits = LOG_Q;
        }
        rq_mul(product, v, minus_e);
        rq_add_multiple(v, -1, product);
    }
}

/* What the two kinds of NTRU do differently:
 *   sample_keys      the specification's Sample_fg, with g moved to Rq and multiplied by 3
 *   sample_message   the m of Sample_rm
 *   lift_message     Lift
 *   message_invalid  the mask for an m that sample_message cannot give */
#if NTRU_HRSS

/* Ternary_Plus: negates the even coefficients if neighbours correlate negatively. */
static void sample_iid_plus(int8_t *f, const uint8_t *bytes)
{
    sample_iid(f, bytes);
    int16_t correlation = 0;
    for (int i = 0; i < N - 1; i++)
        correlation += f[i] * f[i + 1];
    int8_t sign = (int8_t)(ct_negative_mask(correlation) | 1);
    for (int i = 0; i < N - 1; i += 2)
        f[i] *= sign;
}

static void sample_keys(int8_t *f, uint16_t *g, const uint8_t *coins)
{
    int8_t g0[PADDED] ALIGNED;
    sample_iid_plus(f, coins);
    sample_iid_plus(g0, coins + IID_BYTES);
    g[0] = (uint16_t)(-3 * g0[0]);
    for (int i = 1; i < PADDED; i++)
        g[i] = (uint16_t)(3 * (g0[i - 1] - g0[i])); /* times x - 1 */
}

#define sample_message sample_iid
#define lift_message hrss_lift
#define message_invalid(m) 0

#else

static void sample_keys(int8_t *f, uint16_t *g, const uint8_t *coins)
{
    int8_t g0[PADDED] ALIGNED;
    sample_iid(f, coins);
    sample_fixed_type(g0, coins + IID_BYTES);
    for (int i = 0; i < PADDED; i++)
        g[i] = (uint16_t)(3 * g0[i]);
}

#define sample_message sample_fixed_type
#define lift_message rq_from_small

static int32_t message_invalid(const int8_t *m)
{
    uint16_t sum = 0, weight = 0;
    for (int i = 0; i < PADDED; i++) {
        sum += (uint16_t)m[i];
        weight += m[i] & 1;
    }
    return ct_nonzero_mask((uint32_t)(sum | (weight ^ WEIGHT)));
}

#endif

void dpke_keypair(uint8_t *pk, dpke_secret_key *sk, const uint8_t *coins)
{
    int8_t small_f[PADDED] ALIGNED, f_inverse[PADDED] ALIGNED;
    uint16_t f[PADDED] ALIGNED, g[PADDED] ALIGNED, v[PADDED] ALIGNED;
    uint16_t product[PADDED] ALIGNED, quotient[PADDED] ALIGNED;
    sample_keys(small_f, g, coins);
    s3_inv(f_inverse, small_f);
    s3_encode(sk->f, small_f);
    s3_encode(sk->f_inverse, f_inverse);

    /* One inversion, v = 1/(f*g), gives both h = g/f and 1/h. */
    rq_from_small(f, small_f);
    rq_mul(product, f, g);
    sq_inv(v, product);

    rq_mul(product, v, g);
    rq_mul(quotient, product, g);
    sq_encode(pk, quotient);

    rq_mul(product, v, f);
    rq_mul(quotient, product, f);
    reduce_modulo_phi(quotient);
    sq_encode(sk->h_inverse, quotient);
}

void dpke_sample_plaintext(dpke_plaintext *plain, const uint8_t *coins)
{
    sample_iid(plain->r, coins);
    sample_message(plain->m, coins + IID_BYTES);
}

void dpke_encrypt(uint8_t *ct, const dpke_plaintext *plain, const uint8_t *pk)
{
    uint16_t h[PADDED] ALIGNED, lifted[PADDED] ALIGNED, c[PADDED] ALIGNED;
    rq_decode_sum_zero(h, pk);
    rq_from_small(lifted, plain->r);
    rq_mul(c, lifted, h);
    lift_message(lifted, plain->m);
    rq_add_multiple(c, 1, lifted);
    sq_encode(ct, c);
}

int32_t dpke_decrypt(dpke_plaintext *plain, const uint8_t *ct, const dpke_secret_key *sk)
{
    uint16_t c[PADDED] ALIGNED, operand[PADDED] ALIGNED, product[PADDED] ALIGNED;
    int8_t key[PADDED] ALIGNED, *mf = plain->r;
    rq_decode_sum_zero(c, ct);

    /* m = (c*f in Rq)/f in S3. */
    s3_decode(key, sk->f);
    rq_from_small(operand, key);
    rq_mul(product, c, operand);
    s3_from_rq(mf, product);
    s3_decode(key, sk->f_inverse);
    s3_mul(plain->m, mf, key);

    /* r = (c - Lift(m))/h in Sq. */
    lift_message(operand, plain->m);
    rq_add_multiple(c, -1, operand);
    sq_decode(operand, sk->h_inverse);
    rq_mul(product, c, operand);

    /* Valid r and m encrypt to c, so there is no need to encrypt them again. */
    int32_t spare_bits_set = ct_nonzero_mask(ct[SQ_BYTES - 1] >> (8 - SPARE_BITS));
    return small_from_rq(plain->r, product) | message_invalid(plain->m) | spare_bits_set;
}
