/* The stages that the Good-Rader-Bruun multiplier applies to its rings of size 16.
 * The prefix grb_ stands for Good-Rader-Bruun. */
#ifndef NTRUPRIME_NEON_GOOD_RADER_BRUUN_H
#define NTRUPRIME_NEON_GOOD_RADER_BRUUN_H

#include "rader17.h"

/* A transformed polynomial is an array [i][j][sign][GRB_BLOCK]. */
enum { GRB_BLOCK = 16 };

void grb_cooley_tukey(int16_t *a);
void grb_bruun(int16_t *a);
void grb_weighted_8x8(int16_t *a, const int16_t *b);
void grb_trinomial_8x8(int16_t *a, const int16_t *b);
void grb_weighted_16x16(int16_t *a, const int16_t *b);
void grb_cooley_tukey_inverse(int16_t *a);
void grb_bruun_inverse(int16_t *a);

#endif
