/* Tells the constant-time checks which bytes are secret. */
#include <string.h>

#include "ct.h"
#include "runner.h"

enum { MEMCHECK_UNDEFINED = 0x4d430001, MEMCHECK_DEFINED = 0x4d430002 };

/* A Valgrind client request: rotations that add up to nothing, then a marker. A real processor
 * runs it as a no-op. */
static void tell_memcheck(uint64_t request, void *bytes, size_t length)
{
    volatile uint64_t words[6] = {request, (uintptr_t)bytes, length};
#if defined(__x86_64__)
    uint64_t result = 0;
    __asm__ volatile("rolq $3, %%rdi\n\trolq $13, %%rdi\n\trolq $61, %%rdi\n\trolq $51, %%rdi\n\t"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(result)
                     : "a"(words)
                     : "cc", "memory");
#elif defined(__aarch64__)
    register uint64_t result __asm__("x3") = 0;
    register volatile uint64_t *address __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3\n\tror x12, x12, #13\n\tror x12, x12, #51\n\t"
                     "ror x12, x12, #61\n\torr x10, x10, x10"
                     : "+r"(result)
                     : "r"(address)
                     : "cc", "memory");
#elif defined(__thumb2__)
    register uint32_t result __asm__("r3") = 0;
    register volatile uint64_t *address __asm__("r4") = words;
    __asm__ volatile("ror r12, r12, #3\n\tror r12, r12, #13\n\tror r12, r12, #29\n\t"
                     "ror r12, r12, #19\n\torr r10, r10, r10"
                     : "+r"(result)
                     : "r"(address)
                     : "cc", "memory");
#else
    (void)words;
#endif
}

void mark_secret(void *bytes, size_t length)
{
    tell_memcheck(MEMCHECK_UNDEFINED, bytes, length);
}

void mark_public(void *bytes, size_t length)
{
    tell_memcheck(MEMCHECK_DEFINED, bytes, length);
}

/* origin: reports its own address, from which kemrig learns where the program was loaded. */
void kemrig_origin(void)
{
    record_begin("origin");
    record_number("address", (int64_t)(uintptr_t)kemrig_origin);
    record_end();
}

/* Traces are compared across secrets. So that they may depend on declassified values, one call
 * records those, and later calls get them back in place of their own. Both run the same code. */
static struct {
#ifdef __thumb__
    uint8_t bytes[TAPE_BYTES];
#else
    uint8_t *bytes; /* mapped at first use: each try at a McEliece key takes up to 80 kB */
#endif
    uint8_t replaying;
    size_t used;
    bool active;
} tape RUNNER_ARRAY;

void kemrig_declassify(void *value, size_t length)
{
    mark_public(value, length);
    uint8_t *own = value;
    for (size_t i = 0; tape.active && i < length && tape.used < TAPE_BYTES; i++) {
        uint8_t *recorded = &tape.bytes[tape.used++];
        *recorded = own[i] ^= tape.replaying & (own[i] ^ *recorded);
    }
}

void record_tape(void)
{
    if (tape.active && tape.used == TAPE_BYTES)
        record_number("tape_full", TAPE_BYTES);
}

/* declassify record|replay: applies to the next call. */
void command_declassify(void)
{
    char word[WORD_LIMIT];
    wire_word(word);
#ifndef __thumb__
    if (!tape.bytes)
        tape.bytes = hal_guarded_memory(TAPE_BYTES);
#endif
    tape.active = true;
    tape.used = 0;
    tape.replaying = strcmp(word, "replay") == 0 ? 0xff : 0;
}
