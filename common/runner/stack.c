/* How deep a watched call went, to the byte. Reading through the whole stack takes longer than most
 * calls, so it is done only for a call that follows the command paint. */
#include <string.h>

#include "compiler.h"
#include "runner.h"

#define PAINT UINT64_C(0xa5a5a5a5a5a5a5a5)
enum { TRAMPOLINE_BYTES = 16 }; /* its own use of the new stack */
enum { STRIDE = 8 };            /* words that are compared at once */

static bool painted;
static size_t depth;

uint8_t *watched_stack_top(void)
{
    return hal_spare_stack() + hal_get_stack_size() - TRAMPOLINE_BYTES;
}

static bool is_paint(const uint64_t words[STRIDE])
{
    uint64_t difference = 0;
    UNROLL
    for (int i = 0; i < STRIDE; i++)
        difference |= words[i] ^ PAINT;
    return difference == 0;
}

/* The distance from the top to the lowest word that is not paint. */
static size_t unpainted_depth(void)
{
    const uint64_t *word = (uint64_t *)hal_spare_stack(), *top = (uint64_t *)watched_stack_top();
    while (top - word >= STRIDE && is_paint(word))
        word += STRIDE;
    while (word < top && *word == PAINT)
        word++;
    return (size_t)(top - word) * sizeof *word;
}

/* paint: has the next watched call report its depth. */
void command_paint(void)
{
    size_t length = unpainted_depth();
    memset(watched_stack_top() - length, (uint8_t)PAINT, length);
    painted = true;
}

void record_stack_depth(void)
{
    depth = 0;
    if (painted) {
        depth = unpainted_depth();
        record_number("stack", (int64_t)depth);
    }
    painted = false;
}

/* stack: what the last watched call left on the painted stack. */
void command_stack(void)
{
    record_begin("bytes");
    record_bytes("hex", watched_stack_top() - depth, depth);
    record_end();
}
