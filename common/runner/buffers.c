/* Numbered arguments. Each buffer lies between two guard pages and can touch either; a pattern
 * shows writes to the gap on its other side. */
#include <string.h>

#include "runner.h"

enum { BUFFERS = 10, MARGIN = 256, PATTERN = 0xc9 };

static struct buffer {
    uint8_t *area, *bytes;
    size_t capacity, size, before, after;
} buffers[BUFFERS];

static struct buffer *read_buffer(void)
{
    uint64_t index = wire_number();
    if (index >= BUFFERS)
        wire_refuse("no such buffer");
    return &buffers[index];
}

static size_t at_most_margin(size_t gap)
{
    return gap < MARGIN ? gap : MARGIN;
}

/* buffer INDEX SIZE low|high GAP: zeroed, and GAP bytes from the lower or the upper guard. */
void command_buffer(void)
{
    struct buffer *b = read_buffer();
    char side[WORD_LIMIT];
    b->size = wire_number();
    wire_word(side);
    size_t gap = wire_number() % HAL_PAGE;
    if (b->capacity < b->size + gap + MARGIN) {
        b->capacity = (b->size + gap + MARGIN + HAL_PAGE - 1) / HAL_PAGE * HAL_PAGE;
        b->area = hal_guarded_memory(b->capacity);
    }
    size_t offset = strcmp(side, "low") == 0 ? gap : b->capacity - b->size - gap;
    b->bytes = b->area + offset;
    b->before = at_most_margin(offset);
    b->after = at_most_margin(b->capacity - offset - b->size);
    memset(b->bytes - b->before, PATTERN, b->before + b->size + b->after);
    memset(b->bytes, 0, b->size);
}

/* value INDEX NUMBER: an integer argument. */
void command_value(void)
{
    struct buffer *b = read_buffer();
    b->bytes = (uint8_t *)(uintptr_t)wire_number();
    b->size = b->before = b->after = 0;
}

/* put INDEX HEX */
void command_put(void)
{
    struct buffer *b = read_buffer();
    wire_bytes(b->bytes, b->size);
}

/* patch INDEX OFFSET LENGTH HEX */
void command_patch(void)
{
    struct buffer *b = read_buffer();
    uint64_t offset = wire_number();
    uint64_t length = wire_number();
    if (offset > b->size || length > b->size - offset)
        wire_refuse("a patch lies outside its buffer");
    wire_bytes(b->bytes + offset, length);
}

/* fill INDEX BYTE */
void command_fill(void)
{
    struct buffer *b = read_buffer();
    memset(b->bytes, (int)wire_number(), b->size);
}

/* get INDEX */
void command_get(void)
{
    struct buffer *b = read_buffer();
    mark_public(b->bytes, b->size);
    record_begin("bytes");
    record_bytes("hex", b->bytes, b->size);
    record_end();
}

/* secret INDEX OFFSET LENGTH: for memcheck. */
void command_secret(void)
{
    struct buffer *b = read_buffer();
    size_t offset = wire_number();
    mark_secret(b->bytes + offset, wire_number());
}

const uint8_t *read_contents(size_t *size)
{
    struct buffer *b = read_buffer();
    *size = b->size;
    return b->bytes;
}

/* SYMBOL COUNT INDEX... */
struct call read_call(void)
{
    char name[WORD_LIMIT];
    wire_word(name);
    const struct operation *operation = runner_operations;
    while (operation->name && strcmp(name, operation->name) != 0)
        operation++;
    size_t count = wire_number();
    if (!operation->name || count > MOST_ARGUMENTS)
        wire_refuse("no such operation");
    struct call call = {.function = (operation_function)operation->function};
    for (size_t i = 0; i < count; i++)
        call.arguments[i] = read_buffer()->bytes;
    return call;
}

/* Whether the gap has lost its pattern, which is then restored. */
static bool was_written(uint8_t *gap, size_t length)
{
    bool written = false;
    for (size_t i = 0; i < length; i++) {
        written |= gap[i] != PATTERN;
        gap[i] = PATTERN;
    }
    return written;
}

uint64_t overrun_buffers(void)
{
    uint64_t overrun = 0;
    for (int i = 0; i < BUFFERS; i++) {
        struct buffer *b = &buffers[i];
        if (b->before && was_written(b->bytes - b->before, b->before))
            overrun |= 1u << i;
        if (b->after && was_written(b->bytes + b->size, b->after))
            overrun |= 1u << i;
    }
    return overrun;
}
