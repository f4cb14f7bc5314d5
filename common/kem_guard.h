/* What a family's kem.c does around each operation: it wipes the stack that the operation used,
 * spilled registers included, and leaves no half-made output behind a failure. The operations are
 * NOINLINE, so that their frames lie below the caller's. So are the kernels, or link-time
 * optimisation would add their frames to the operation's. `kemrig test` fails a build whose frames
 * reach deeper than its wipe. */
#ifndef KEMRIG_KEM_GUARD_H
#define KEMRIG_KEM_GUARD_H

#include "ct.h"

/* Bytes of stack that an operation takes beyond its arrays. */
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
enum { FRAME_SLACK = 2048 };
#else
enum { FRAME_SLACK = 16384 };
#endif

/* Defines name(), which zeroes that many bytes of stack below its caller. The array is rounded up
 * and asks for no alignment, because padding in its own frame would keep what lay there. */
#define DEFINE_WIPE(name, bytes)                  \
    static NOINLINE void name(void)               \
    {                                             \
        uint8_t frames[((bytes) + 15) / 16 * 16]; \
        ct_wipe(frames, sizeof frames);           \
    }

/* Returns 0 if status is 0. Otherwise zeroes both outputs and returns -1. */
INLINE int zero_on_failure(int status, uint8_t *a, size_t a_length, uint8_t *b, size_t b_length)
{
    if (status == 0)
        return 0;
    memset(a, 0, a_length);
    memset(b, 0, b_length);
    return -1;
}

#endif
