/* What tools/ranges proves: the ARITHMETIC kernels, on every operand that poly.h allows. */
#include "lanes.h"
#include "poly.h"

static poly a[K * K], v[K], h[K];

static void prove_transform(void (*kernel)(poly *), const char *name)
{
    sym_input(h, N, 16, HALF_Q);
    kernel(h);
    sym_output(h, N, 16, HALF_Q);
    sym_report(name);
}

static void prove_sum(void (*kernel)(poly *, const poly *), const char *name)
{
    sym_input(h, N, 16, HALF_Q);
    sym_input(v, N, 16, HALF_Q);
    kernel(h, v);
    sym_output(h, N, 16, HALF_Q);
    sym_report(name);
}

/* Rows do not interact, so two stand for any number. */
static void prove_product(void)
{
    sym_input(h, 2 * N, 16, INT16_MAX);
    sym_input(a, 2 * K * N, 16, Q - 1);
    sym_input(v, K * N, 16, HALF_Q);
    matrix_multiply(h, a, v, 2);
    sym_output(h, 2 * N, 16, HALF_Q);
    sym_report("matrix_multiply");
}

int main(void)
{
    prove_transform(ntt, "ntt");
    prove_transform(ntt_inverse, "ntt_inverse");
    prove_product();
    prove_sum(poly_add, "poly_add");
    prove_sum(poly_sub, "poly_sub");
    return 0;
}
