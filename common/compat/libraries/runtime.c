/* What compiled code expects of a C library and its start-up code, beyond compat/libc.c. */
#include <string.h>

#include "glue.h"

#define WEAK __attribute__((weak))

#ifdef __linux__
#include <sys/syscall.h>

long syscall(long number, ...);
extern void (*__init_array_start[])(void), (*__init_array_end[])(void);

void kemrig_library_start_runtime(void)
{
#ifdef __x86_64__
    /* The stack protector reads its canary from the thread's control block. */
    enum { ARCH_SET_FS = 0x1002 };
    static uintptr_t control_block[8];
    syscall(SYS_arch_prctl, ARCH_SET_FS, control_block, 0, 0, 0);
#endif
    for (void (**constructor)(void) = __init_array_start; constructor != __init_array_end;)
        (*constructor++)();
}
#else
void kemrig_library_start_runtime(void)
{
}
#endif

/* Linux's bits for AArch64: floating point and Neon, then what kemrig found on the platform. */
WEAK unsigned long getauxval(unsigned long type)
{
    enum { AT_HWCAP = 16 };
    unsigned long bits = 1 << 0 | 1 << 1;
#ifdef PROCESSOR_HAS_aes
    bits |= 1 << 3 | 1 << 4 | 1 << 6; /* PMULL and SHA-256 come with AES */
#endif
#ifdef PROCESSOR_HAS_sha3
    bits |= 1 << 17;
#endif
#ifdef PROCESSOR_HAS_sha512
    bits |= 1 << 21;
#endif
    return type == AT_HWCAP ? bits : 0;
}

/* There is one thread. */
WEAK int pthread_once(int *done, void (*function)(void))
{
    if (!*done) {
        *done = 1;
        function();
    }
    return 0;
}

WEAK int getentropy(void *out, size_t length)
{
    return randombytes(out, length);
}

WEAK int strcasecmp(const char *a, const char *b)
{
    for (;; a++, b++) {
        int left = (unsigned char)*a, right = (unsigned char)*b;
        if (left >= 'A' && left <= 'Z')
            left += 'a' - 'A';
        if (right >= 'A' && right <= 'Z')
            right += 'a' - 'A';
        if (left != right || !left)
            return left - right;
    }
}

/* Distributions build with the stack protector and _FORTIFY_SOURCE. */

WEAK uintptr_t __stack_chk_guard = 0x6b8f3a00;

WEAK void __stack_chk_fail(void)
{
    kemrig_library_give_up("the library's stack protector found an overflow");
}

static size_t within(size_t length, size_t room)
{
    if (length > room)
        kemrig_library_give_up("the library's _FORTIFY_SOURCE found an overflow");
    return length;
}

WEAK void *__memcpy_chk(void *out, const void *in, size_t length, size_t room)
{
    return memcpy(out, in, within(length, room));
}

WEAK void *__memmove_chk(void *out, const void *in, size_t length, size_t room)
{
    return memmove(out, in, within(length, room));
}

WEAK void *__memset_chk(void *out, int value, size_t length, size_t room)
{
    return memset(out, value, within(length, room));
}

WEAK void __explicit_bzero_chk(void *out, size_t length, size_t room)
{
    memset(out, 0, within(length, room));
}

WEAK int __fprintf_chk(void *stream, int flag, const char *format, ...)
{
    (void)stream, (void)flag, (void)format;
    return 0;
}
