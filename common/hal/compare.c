/* The rest of <string.h>, for runners without a C library. */
#include <stddef.h>
#include <stdint.h>

int memcmp(const void *left, const void *right, size_t length)
{
    const uint8_t *a = left, *b = right;
    for (size_t i = 0; i < length; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

/* Clang turns a memcmp that is only compared with zero into this. */
int bcmp(const void *left, const void *right, size_t length) __attribute__((alias("memcmp")));

size_t strlen(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

int strcmp(const char *a, const char *b)
{
    return memcmp(a, b, strlen(a) + 1);
}
