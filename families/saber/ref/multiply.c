#include "poly.h"

void matrix_multiply(poly *h, const poly *a, const poly *s, size_t rows)
{
    for (size_t row = 0; row < rows; row++, a += L) {
        uint16_t product[2 * N] = {0};
        for (int entry = 0; entry < L; entry++)
            for (int i = 0; i < N; i++)
                for (int j = 0; j < N; j++)
                    product[i + j] += (uint16_t)(a[entry].c[i] * s[entry].c[j]);
        for (int i = 0; i < N; i++)
            h[row].c[i] = (product[i] - product[i + N]) & (Q - 1);
    }
}
