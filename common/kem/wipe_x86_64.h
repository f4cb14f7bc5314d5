/* The parts of wipe.h for x86-64. */
#ifndef KEMRIG_WIPE_X86_64_H
#define KEMRIG_WIPE_X86_64_H

#include <cpuid.h>
#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

/* The linker saves the vector registers with XSAVE, which takes 11,008 bytes where there is AMX. */
enum { WIPE_STEP = 64, LARGEST_XSAVE = 11264, LINKER_STACK = LARGEST_XSAVE + 1536 };
enum { FXSAVE_BYTES = 512, XCR0_AVX = 0x06, XCR0_AVX512 = 0xe0 };

/* The bytes that hold this processor's registers: FXSAVE_BYTES if it has no XSAVE, or else more.
 * CPUID is slow in a virtual machine, so the answer is kept. */
static OPAQUE_CALL unsigned saved_state_bytes(void)
{
    static unsigned known;
    unsigned bytes = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (bytes == 0) {
        unsigned a, b, c, d;
        bytes = FXSAVE_BYTES;
        __cpuid(1, a, b, c, d);
        if (c & bit_OSXSAVE)
            __cpuid_count(0xd, 0, a, bytes, c, d);
        __atomic_store_n(&known, bytes, __ATOMIC_RELAXED);
    }
    return bytes;
}

INLINE size_t unused_linker_stack(void)
{
    size_t used = saved_state_bytes();
    return used < LARGEST_XSAVE ? (LARGEST_XSAVE - used) / WIPE_STEP * WIPE_STEP : 0;
}

#define XMM_0_TO_15                                                                          \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
        "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

/* The processor decides which registers there are, not the compiler's flags: the C library's memcpy
 * uses the widest that it finds. */
static OPAQUE_CALL void clear_registers(void)
{
    unsigned enabled = 0;
    if (saved_state_bytes() > FXSAVE_BYTES)
        __asm__ volatile("xgetbv" : "=a"(enabled) : "c"(0) : "rdx");
    /* This function holds nothing in these, and without -mavx512f it cannot name them. */
    if ((enabled & XCR0_AVX512) == XCR0_AVX512)
        __asm__ volatile(".irp i, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
                         "vmovd %0, %%xmm\\i\n"
                         ".endr\n"
                         ".irp i, 0,1,2,3,4,5,6,7\n"
                         "kmovw %0, %%k\\i\n"
                         ".endr"
                         :
                         : "r"(0));
    if ((enabled & XCR0_AVX) == XCR0_AVX)
        __asm__ volatile("vzeroall" : : : XMM_0_TO_15);
    else
        __asm__ volatile(".irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                         "pxor %%xmm\\i, %%xmm\\i\n"
                         ".endr"
                         :
                         :
                         : XMM_0_TO_15);
    __asm__ volatile(".irp name, eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d\n"
                     "xorl %%\\name, %%\\name\n"
                     ".endr"
                     :
                     :
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc");
}

INLINE void zero_stack(void *start, size_t length)
{
    size_t words = length / 8;
    __asm__ volatile("rep stosq" : "+D"(start), "+c"(words) : "a"(UINT64_C(0)) : "memory");
}

#endif
