#ifndef KEMRIG_RANDOMBYTES_H
#define KEMRIG_RANDOMBYTES_H

#include <stddef.h>
#include <stdint.h>

/* Fills out[0..length) and returns 0, or returns non-zero if it cannot. */
int randombytes(uint8_t *out, size_t length);

#endif
