/* Records which blocks of code have run. coverage.py mirrors the structure. */
#include <stdint.h>

struct coverage {
    uint16_t *longest; /* the bytes that have run from each halfword, counted from code_start */
    uint64_t code_start;
};

void on_block(void *engine, uint64_t pc, uint32_t size, struct coverage *coverage)
{
    (void)engine;
    uint16_t *longest = &coverage->longest[(pc - coverage->code_start) / 2];
    if (size > *longest)
        *longest = size;
}
