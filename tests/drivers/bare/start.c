/* Runs main on Linux with no C library, for processors that none is installed for. */
#include "string.h"

void *memcpy(void *to, const void *from, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memmove(void *to, const void *from, size_t length)
{
    if ((size_t)to < (size_t)from)
        return memcpy(to, from, length); /* which goes upwards */
    while (length-- > 0)
        ((char *)to)[length] = ((const char *)from)[length];
    return to;
}

void *memset(void *to, int value, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ((char *)to)[i] = (char)value;
    return to;
}

int memcmp(const void *a, const void *b, size_t length)
{
    const unsigned char *x = a, *y = b;
    for (size_t i = 0; i < length; i++)
        if (x[i] != y[i])
            return x[i] - y[i];
    return 0;
}

/* exit(main()) */
#if defined(__aarch64__)
__asm__(".globl _start\n_start: bl main\n mov x8, 93\n svc 0");
#elif defined(__mips__)
__asm__(".globl __start\n__start: addiu $sp, -16\n jal main\n nop\n"
        "move $4, $2\n li $2, 4001\n syscall");
#else
#error "add this processor's exit"
#endif
