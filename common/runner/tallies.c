/* Calls in bulk. Each leaves a few numbers, which are reported many at a time. */
#include <string.h>

#include "runner.h"

enum { MOST_TALLIES = 64 }; /* src/kemrig/runner/bulk.py asks for them before there are more */
static uint64_t tallies[MOST_TALLIES];
static size_t tally_count;

static void keep(uint64_t value)
{
    if (tally_count == MOST_TALLIES)
        wire_refuse("too many tallies");
    mark_public(&value, sizeof value);
    tallies[tally_count++] = value;
}

/* Each step is a bijection, so a change within one word always shows. bulk.py has the same. */
static uint64_t digest(const uint8_t *bytes, size_t length)
{
    uint64_t state = length;
    for (size_t done = 0; done < length; done += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes + done, length - done < 8 ? length - done : 8);
        state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        state ^= state >> 32;
    }
    return state;
}

/* tally SYMBOL COUNT INDEX...: keeps the call's status, with the overrun buffers above it. */
void command_tally(void)
{
    struct call c = read_call();
    random_prepare();
    void **a = c.arguments;
    heap_begin();
    uint32_t status = (uint32_t)c.function(a[0], a[1], a[2], a[3], a[4]);
    keep(overrun_buffers() << 32 | status);
}

/* digest INDEX: keeps a digest of the buffer. */
void command_digest(void)
{
    size_t size;
    const uint8_t *bytes = read_contents(&size);
    keep(digest(bytes, size));
}

/* tallies: reports what was kept, and forgets it. */
void command_tallies(void)
{
    record_begin("tallies");
    record_numbers("values", tallies, tally_count);
    record_end();
    tally_count = 0;
}
