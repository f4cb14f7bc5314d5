/* The heap that a call takes. compat/libc.c and hal/allocator.c report to this. */
#include "heap.h"

#include "runner.h"

unsigned kemrig_heap_call;
static size_t held, peak, outstanding;

void kemrig_heap_take(size_t length)
{
    held += length;
    outstanding += length;
    if (held > peak)
        peak = held;
}

void kemrig_heap_give_back(size_t length, unsigned taken_by)
{
    if (taken_by != 0)
        outstanding -= length;
    if (taken_by == kemrig_heap_call)
        held -= length;
}

size_t heap_outstanding(void)
{
    return outstanding;
}

void heap_begin(void)
{
    static unsigned calls;
    held = peak = 0;
    kemrig_heap_call = ++calls;
}

void record_heap(void)
{
    kemrig_heap_call = 0;
#ifndef HEAP_UNCOUNTED
    record_number("heap", (int64_t)peak);
    record_number("held", (int64_t)held);
#endif
}
