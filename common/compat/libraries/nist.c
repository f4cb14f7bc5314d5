/* A library with NIST's three functions, under any prefix. It calls randombytes. */
#include "calls.h"

__attribute__((weak)) int PQCLEAN_randombytes(uint8_t *out, size_t length)
{
    return randombytes(out, length);
}

void kemrig_library_prepare(void)
{
}
