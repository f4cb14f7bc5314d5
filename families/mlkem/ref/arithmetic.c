/* The NTT and its products (FIPS 203, section 4.3). Every result is centred at once. */
#include "poly.h"
#include "ref/zeta_tables.h"
#include "residue.h"

void ntt(poly *f)
{
    size_t i = 1;
    for (size_t length = 128; length >= 2; length >>= 1) {
        for (size_t start = 0; start < N; start += 2 * length) {
            int32_t zeta = zetas[i++];
            for (size_t j = start; j < start + length; j++) {
                int32_t t = zeta * f->c[j + length];
                f->c[j + length] = residue(f->c[j] - t, MOD_Q);
                f->c[j] = residue(f->c[j] + t, MOD_Q);
            }
        }
    }
}

void ntt_inverse(poly *f)
{
    enum { ONE_OVER_128 = 3303 };
    size_t i = 127;
    for (size_t length = 2; length <= 128; length <<= 1) {
        for (size_t start = 0; start < N; start += 2 * length) {
            int32_t zeta = zetas[i--];
            for (size_t j = start; j < start + length; j++) {
                int32_t t = f->c[j];
                f->c[j] = residue(t + f->c[j + length], MOD_Q);
                f->c[j + length] = residue(zeta * (f->c[j + length] - t), MOD_Q);
            }
        }
    }
    for (size_t j = 0; j < N; j++)
        f->c[j] = residue(f->c[j] * ONE_OVER_128, MOD_Q);
}

/* h += a*b modulo X^2 - gamma (Algorithm 12). */
static void base_case_multiply_add(int16_t h[2], const int16_t a[2], const int16_t b[2],
                                   int32_t gamma)
{
    h[0] = residue(h[0] + a[0] * b[0] + residue(a[1] * b[1], MOD_Q) * gamma, MOD_Q);
    h[1] = residue(h[1] + a[0] * b[1] + a[1] * b[0], MOD_Q);
}

void matrix_multiply(poly *h, const poly *a, const poly *v, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        h[row] = (poly){{0}};
        for (size_t j = 0; j < K; j++)
            for (size_t i = 0; i < N / 2; i++)
                base_case_multiply_add(&h[row].c[2 * i], &a[K * row + j].c[2 * i], &v[j].c[2 * i],
                                       gammas[i]);
    }
}

void poly_add(poly *f, const poly *g)
{
    for (size_t i = 0; i < N; i++)
        f->c[i] = residue(f->c[i] + g->c[i], MOD_Q);
}

void poly_sub(poly *f, const poly *g)
{
    for (size_t i = 0; i < N; i++)
        f->c[i] = residue(f->c[i] - g->c[i], MOD_Q);
}
