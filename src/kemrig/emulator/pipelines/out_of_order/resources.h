/* The structures that the out-of-order model is built from. All start zeroed. */
#ifndef KEMRIG_EMULATOR_OUT_OF_ORDER_RESOURCES_H
#define KEMRIG_EMULATOR_OUT_OF_ORDER_RESOURCES_H

#include "../../model.h"

typedef int64_t cycle;

static inline cycle later(cycle a, cycle b)
{
    return a > b ? a : b;
}

enum { MOST_CACHE_LINES = 4096 };

struct geometry {
    int32_t sets, ways; /* the sets are a power of two */
};

/* Each set lists its lines from the most recently used. */
struct cache {
    uint32_t lines[MOST_CACHE_LINES];
};

/* Whether the line was present. It is afterwards. */
static inline bool cache_access(struct cache *cache, struct geometry shape, uint32_t line)
{
    uint32_t *set = &cache->lines[(line & (shape.sets - 1)) * shape.ways];
    uint32_t displaced = line;
    for (int way = 0; way < shape.ways; way++) {
        uint32_t held = set[way];
        set[way] = displaced;
        if (held == line)
            return true;
        displaced = held;
    }
    return false;
}

/* Up to 255 entries that are released in the order of their allocation. */
struct window {
    cycle release[256];
    uint32_t head;
};

static inline cycle window_free_at(const struct window *window, int size)
{
    return window->release[(uint8_t)(window->head - size)];
}

static inline void window_push(struct window *window, cycle release)
{
    window->release[(uint8_t)window->head++] = release;
}

/* Up to 64 entries that are released in any order. Sorted, the latest release first. */
struct queue {
    cycle release[64];
};

static inline cycle queue_free_at(const struct queue *queue, int size)
{
    return queue->release[size - 1];
}

static inline int queue_occupancy(const struct queue *queue, int size, cycle at)
{
    int count = 0;
    while (count < size && queue->release[count] > at)
        count++;
    return count;
}

static inline void queue_push(struct queue *queue, int size, cycle release)
{
    int k = size - 1;
    for (; k && queue->release[k - 1] < release; k--)
        queue->release[k] = queue->release[k - 1];
    queue->release[k] = release;
}

enum { CALENDAR_CYCLES = 4096 };

/* The cycles in which one pipe is taken. */
struct calendar {
    cycle taken[CALENDAR_CYCLES];
};

/* Takes the first `length` free cycles in a row from `start` on, and returns the first. */
static inline cycle calendar_book(struct calendar *calendar, cycle start, int length)
{
    for (cycle at = start; at < start + length; at++)
        if (calendar->taken[(uint64_t)at % CALENDAR_CYCLES] == at)
            start = at + 1;
    for (cycle at = start; at < start + length; at++)
        calendar->taken[(uint64_t)at % CALENDAR_CYCLES] = at;
    return start;
}

enum { STORED_WORDS = 1024 };

/* The latest store to each 8-byte word, for forwarding to loads. */
struct store_history {
    struct stored {
        uint32_t word, bytes;
        cycle issued;
    } words[STORED_WORDS];
};

/* A bit for each of the up to 32 bytes accessed, counted from the start of the first word. */
static inline uint64_t byte_mask(uint32_t address, int size)
{
    return (((uint64_t)1 << size) - 1) << address % 8;
}

static inline void history_store(struct store_history *history, uint32_t address, int size,
                                 cycle issued)
{
    uint32_t word = address / 8;
    for (uint64_t mask = byte_mask(address, size); mask; mask >>= 8, word++)
        history->words[word % STORED_WORDS] = (struct stored){word, mask & 0xff, issued};
}

/* When the last store to any of these bytes issued, or 0. */
static inline cycle history_last_store(const struct store_history *history, uint32_t address,
                                       int size)
{
    cycle last = 0;
    uint32_t word = address / 8;
    for (uint64_t mask = byte_mask(address, size); mask; mask >>= 8, word++) {
        const struct stored *stored = &history->words[word % STORED_WORDS];
        if (stored->word == word && stored->bytes & mask)
            last = later(last, stored->issued);
    }
    return last;
}

#endif
