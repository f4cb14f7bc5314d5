/* What outlives a call: static memory, heap blocks and contexts. */
#include <string.h>

#include "contexts.h"
#include "runner.h"

unsigned kemrig_contexts[CONTEXT_KINDS];

#ifdef HAS_THREAD_STORAGE
_Thread_local uint8_t kemrig_thread_origin;
#endif

/* peek static|thread OFFSET LENGTH: bytes from kemrig_origin or kemrig_thread_origin. An offset
 * wraps around, and so may point backwards. */
void command_peek(void)
{
    char storage[WORD_LIMIT];
    wire_word(storage);
    uintptr_t origin = (uintptr_t)kemrig_origin;
#ifdef HAS_THREAD_STORAGE
    if (strcmp(storage, "thread") == 0)
        origin = (uintptr_t)&kemrig_thread_origin;
#endif
    const uint8_t *bytes = (const uint8_t *)(origin + (uintptr_t)wire_number());
    size_t length = (size_t)wire_number();
    record_begin("peek");
    record_bytes("hex", bytes, length);
    record_end();
}

/* holdings: what all untimed calls so far have taken and not given back. */
void command_holdings(void)
{
    record_begin("holdings");
    record_number("heap", (int64_t)heap_outstanding());
    record_number("sha3", (int)kemrig_contexts[CONTEXT_SHA3]);
    record_number("sha2", (int)kemrig_contexts[CONTEXT_SHA2]);
    record_number("aes", (int)kemrig_contexts[CONTEXT_AES]);
    record_end();
}
