/* The parts of wipe.h for AArch64. */
#ifndef KEMRIG_WIPE_AARCH64_H
#define KEMRIG_WIPE_AARCH64_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

enum { WIPE_STEP = 128, LINKER_STACK = 1536 };

INLINE size_t unused_linker_stack(void)
{
    return 0;
}

static OPAQUE_CALL void clear_registers(void)
{
    /* Only the low halves of v8 to v15 belong to the caller. Writing one zeroes the rest. */
    __asm__ volatile(".irp i, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                     "movi v\\i\\().2d, #0\n"
                     ".endr\n"
                     ".irp i, 8,9,10,11,12,13,14,15\n"
                     "fmov d\\i, d\\i\n"
                     ".endr"
                     :
                     :
                     : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v16", "v17", "v18", "v19",
                       "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30",
                       "v31");
#ifdef __ARM_FEATURE_SVE
    __asm__ volatile(".irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                     "pfalse p\\i\\().b\n"
                     ".endr"
                     :
                     :);
#endif
    /* Some systems and flags reserve x18, and no macro tells. So the compiler picks one more
     * register: x18 if it may use that, or else one that it saves and restores. */
    uint64_t one_more;
    __asm__ volatile(".irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17\n"
                     "mov x\\i, #0\n"
                     ".endr\n"
                     "mov %0, #0"
                     : "=r"(one_more)
                     :
                     : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
                       "x12", "x13", "x14", "x15", "x16", "x17", "x30");
}

INLINE void zero_stack(void *start, size_t length)
{
    __asm__ volatile("1:\n"
                     ".irp offset, 0,16,32,48,64,80,96,112\n"
                     "stp xzr, xzr, [%0, #\\offset]\n"
                     ".endr\n"
                     "add %0, %0, #128\n"
                     "subs %1, %1, #128\n"
                     "b.ne 1b"
                     : "+r"(start), "+r"(length)
                     :
                     : "cc", "memory");
}

#endif
