/* The randomness and memory that liboqs's common.c and rand.c would give its KEMs. One source of
 * each build includes this. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../../randombytes.h"

void OQS_randombytes(uint8_t *out, size_t length)
{
    randombytes(out, length);
}

void *OQS_MEM_malloc(size_t length)
{
    return malloc(length);
}

void *OQS_MEM_calloc(size_t count, size_t size)
{
    return calloc(count, size);
}

void *OQS_MEM_aligned_alloc(size_t alignment, size_t length)
{
    return aligned_alloc(alignment, length);
}

void OQS_MEM_aligned_free(void *memory)
{
    free(memory);
}

void OQS_MEM_insecure_free(void *memory)
{
    free(memory);
}

void OQS_MEM_cleanse(void *memory, size_t length)
{
    memset(memory, 0, length);
    __asm__ volatile("" : : "r"(memory) : "memory");
}

void OQS_MEM_secure_free(void *memory, size_t length)
{
    if (memory)
        OQS_MEM_cleanse(memory, length);
    free(memory);
}

void OQS_MEM_aligned_secure_free(void *memory, size_t length)
{
    OQS_MEM_secure_free(memory, length);
}
