/* What other people's code expects of a C library, beyond the few functions of a static runner. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "hal.h"
#include "runner/heap.h"

_Noreturn void abort(void);

/* The heap is a stack: a freed block is reclaimed once all later ones are free. So an operation
 * that frees what it takes gets the same addresses on every call. */
#ifdef __linux__
enum { HEAP_BYTES = 1 << 24 };
#else
enum { HEAP_BYTES = 1 << 15 };
#endif
enum { HEAP_ALIGNMENT = 16 };

struct block {
    struct block *previous;
    size_t length;
    unsigned call; /* that took it */
    bool in_use;
};

static _Alignas(HEAP_ALIGNMENT) uint8_t heap[HEAP_BYTES];
static struct block *last;

static void *allocate(size_t alignment, size_t length)
{
    if (length > HEAP_BYTES || alignment > HEAP_BYTES)
        return NULL;
    uintptr_t mask = (alignment > HEAP_ALIGNMENT ? alignment : HEAP_ALIGNMENT) - 1;
    uintptr_t top = last ? (uintptr_t)(last + 1) + last->length : (uintptr_t)heap;
    size_t start = ((top + sizeof *last + mask) & ~mask) - (uintptr_t)heap;
    if (start + length > HEAP_BYTES)
        return NULL;
    struct block *block = (struct block *)(heap + start) - 1;
    *block = (struct block){last, length, kemrig_heap_call, true};
    last = block;
    return block + 1;
}

void *aligned_alloc(size_t alignment, size_t length)
{
    void *memory = allocate(alignment, length);
    if (kemrig_heap_call && memory)
        kemrig_heap_take(memory, length);
    return memory;
}

void free(void *memory)
{
    if (!memory)
        return;
    struct block *block = (struct block *)memory - 1;
    if (kemrig_heap_call)
        kemrig_heap_give_back(memory, block->length, block->call);
    block->in_use = false;
    while (last && !last->in_use)
        last = last->previous;
}

void *malloc(size_t length)
{
    return aligned_alloc(HEAP_ALIGNMENT, length);
}

void *calloc(size_t count, size_t size)
{
    size_t length;
    void *memory = __builtin_mul_overflow(count, size, &length) ? NULL : malloc(length);
    return memory ? memset(memory, 0, length) : NULL;
}

/* The new block counts in place of the old, as if it had grown where it lay. */
void *realloc(void *old, size_t length)
{
    void *memory = allocate(HEAP_ALIGNMENT, length);
    if (memory && old) {
        size_t had = ((struct block *)old - 1)->length;
        memcpy(memory, old, had < length ? had : length);
        free(old);
    }
    if (kemrig_heap_call && memory)
        kemrig_heap_take(memory, length);
    return memory;
}

int posix_memalign(void **memory, size_t alignment, size_t length)
{
    enum { NO_MEMORY = 12 };
    *memory = aligned_alloc(alignment, length);
    return *memory ? 0 : NO_MEMORY;
}

void explicit_bzero(void *memory, size_t length)
{
    memset(memory, 0, length);
}

/* Weak, because glibc lacks it, and so portable code often brings its own. */
__attribute__((weak)) int timingsafe_bcmp(const void *left, const void *right, size_t length)
{
    const uint8_t *a = left, *b = right;
    unsigned difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= a[i] ^ b[i];
    return (difference + 0xff) >> 8;
}

int abs(int x)
{
    return x < 0 ? -x : x;
}

_Noreturn void __assert_fail(const char *condition)
{
    hal_send_str("an assertion failed:");
    hal_send_str(condition);
    abort();
}

/* Printing does nothing. The arguments are ignored, so one function serves under every name. */
void *stdout, *stderr;

/* Newlib's headers and maths library reach errno and the three streams through this. */
static struct {
    int error;
    void *streams[3];
} newlib_state;
void *newlib_state_pointer __asm__("_impure_ptr") = &newlib_state;

int *__errno(void)
{
    return &newlib_state.error;
}

static int print_nothing(void)
{
    return 0;
}

#define SILENT(name) int silent_##name(void) __asm__(#name) __attribute__((alias("print_nothing")))
SILENT(printf);
SILENT(fprintf);
SILENT(puts);
SILENT(fputs);
SILENT(putchar);
SILENT(putc);
SILENT(fputc);
SILENT(fwrite);
SILENT(fflush);
SILENT(perror);
