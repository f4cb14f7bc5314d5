#ifndef NTRUPRIME_SIMD_CODEC_FORM_H
#define NTRUPRIME_SIMD_CODEC_FORM_H

#include "codec_tables.h"
#include "params.h"

/* What an array holds: digits, or the coefficients step*digit - HALF_Q, with these steps. */
typedef enum { CODEC_DIGITS = 0, CODEC_RQ = 1, CODEC_ROUNDED = 3 } codec_form;

enum { CODEC_THIRD = 10923 }; /* 2^15/3, close enough to round any coefficient correctly */

#endif
