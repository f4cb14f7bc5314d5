/* Removes what a finished operation has left in the registers and on the stack.
 *
 * Nothing here calls the C library. The first call of a shared library's function goes through the
 * dynamic linker, which saves the registers below the caller's frame. The operation's own calls may
 * do that too, so the wipe goes deeper by as much as the linker takes.
 *
 * Each architecture's header defines:
 *   clear_registers()      zeroes the registers that a function need not preserve
 *   zero_stack(p, length)  zeroes a positive multiple of WIPE_STEP bytes
 *   LINKER_STACK           the most stack that the dynamic linker takes
 *   unused_linker_stack()  how much of that it leaves alone on this processor, in whole steps */
#ifndef KEMRIG_WIPE_H
#define KEMRIG_WIPE_H

#if defined(__x86_64__) && defined(__SSE2__)
#include "wipe_x86_64.h"
#elif defined(__aarch64__) && defined(__ARM_NEON) && defined(__LP64__)
#include "wipe_aarch64.h"
#else
#include "wipe_portable.h"
#endif

/* The runner turns the wipe off for a call, to learn how deep the operation itself goes. */
#ifdef KEMRIG_RUNNER
extern _Bool kemrig_wipes_stack;
#else
enum { kemrig_wipes_stack = 1 };
#endif

#define WIPED_BYTES(bytes) (((bytes) + LINKER_STACK + WIPE_STEP - 1) / WIPE_STEP * WIPE_STEP)

/* Defines name(), to be called right after a function that took that many bytes of stack. The
 * registers go first, or a signal could write them back to a part that is already wiped. The array
 * asks for no alignment, because padding in its own frame would keep what lay there. */
#define DEFINE_WIPE(name, bytes)                                        \
    static NOINLINE void name##_frames(size_t unused)                   \
    {                                                                   \
        uintptr_t frames[WIPED_BYTES(bytes) / sizeof(uintptr_t)];       \
        zero_stack((uint8_t *)frames + unused, sizeof frames - unused); \
    }                                                                   \
                                                                        \
    INLINE void name(void)                                              \
    {                                                                   \
        if (kemrig_wipes_stack) {                                       \
            clear_registers();                                          \
            name##_frames(unused_linker_stack());                       \
        }                                                               \
    }

#endif
