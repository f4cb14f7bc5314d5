/* The operating system's randomness. The runner links its own generators instead. */
#include "randombytes.h"

/* Declared here because strict C11 modes hide it, and systems disagree on its header. */
int getentropy(void *buffer, size_t length);

enum { GETENTROPY_LIMIT = 256 };

int randombytes(uint8_t *out, size_t length)
{
    while (length > 0) {
        size_t part = length < GETENTROPY_LIMIT ? length : GETENTROPY_LIMIT;
        if (getentropy(out, part) != 0)
            return -1;
        out += part;
        length -= part;
    }
    return 0;
}
