/* What OpenSSL and shared libraries call on their way to a result, beyond runtime.c. The runner
 * has one thread and no environment, and runs nothing at its exit. */
#include "glue.h"
#include "hal/port.h"

/* <string.h> may make macros of the names that this file defines. */
void *malloc(size_t length);
void *memcpy(void *out, const void *in, size_t length);
size_t strlen(const char *text);
unsigned long getauxval(unsigned long type);

#define WEAK __attribute__((weak))

/* The stand-ins of embedded.S come here. */
void kemrig_library_lacks(const char *function)
{
    static const char before[] = "the library called ";
    hal_write(before, sizeof before - 1);
    hal_write(function, strlen(function));
    kemrig_library_give_up(", which a static runner lacks; use native, or --build-on-board");
}

/* The arguments are ignored, so one function serves under every name. */
static long zero(void)
{
    return 0;
}

#define RETURNS_ZERO(name) \
    long zero_##name(void) __asm__(#name) __attribute__((weak, alias("zero")))
RETURNS_ZERO(getenv);
RETURNS_ZERO(secure_getenv);
RETURNS_ZERO(atexit);
RETURNS_ZERO(__cxa_atexit);
RETURNS_ZERO(pthread_mutex_init);
RETURNS_ZERO(pthread_mutex_lock);
RETURNS_ZERO(pthread_mutex_unlock);
RETURNS_ZERO(pthread_mutex_destroy);
RETURNS_ZERO(pthread_rwlock_init);
RETURNS_ZERO(pthread_rwlock_rdlock);
RETURNS_ZERO(pthread_rwlock_wrlock);
RETURNS_ZERO(pthread_rwlock_unlock);
RETURNS_ZERO(pthread_rwlock_destroy);
RETURNS_ZERO(pthread_cond_init);
RETURNS_ZERO(pthread_cond_signal);
RETURNS_ZERO(pthread_cond_broadcast);
RETURNS_ZERO(pthread_cond_destroy);
RETURNS_ZERO(pthread_key_delete);

WEAK void *stdin;

WEAK unsigned long __getauxval(unsigned long type)
{
    return getauxval(type);
}

WEAK unsigned long pthread_self(void)
{
    return 1;
}

enum { MOST_KEYS = 128 };
static void *thread_values[MOST_KEYS];

WEAK int pthread_key_create(unsigned *key, void (*destructor)(void *))
{
    enum { TRY_AGAIN = 11 };
    static unsigned keys;
    (void)destructor;
    if (keys == MOST_KEYS)
        return TRY_AGAIN;
    *key = keys++;
    return 0;
}

WEAK void *pthread_getspecific(unsigned key)
{
    return thread_values[key];
}

WEAK int pthread_setspecific(unsigned key, void *value)
{
    thread_values[key] = value;
    return 0;
}

WEAK void *memchr(const void *bytes, int wanted, size_t length)
{
    for (const uint8_t *next = bytes; length--; next++)
        if (*next == (uint8_t)wanted)
            return (void *)next;
    return NULL;
}

WEAK char *strchr(const char *text, int wanted)
{
    for (; *text != (char)wanted; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

WEAK char *strrchr(const char *text, int wanted)
{
    for (size_t i = strlen(text) + 1; i--;)
        if (text[i] == (char)wanted)
            return (char *)text + i;
    return NULL;
}

WEAK int strncmp(const char *a, const char *b, size_t most)
{
    for (; most; most--, a++, b++)
        if (*a != *b || !*a)
            return (uint8_t)*a - (uint8_t)*b;
    return 0;
}

WEAK char *strcpy(char *out, const char *text)
{
    return memcpy(out, text, strlen(text) + 1);
}

WEAK char *strncpy(char *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        out[i] = *text ? *text++ : 0;
    return out;
}

WEAK char *strdup(const char *text)
{
    char *copy = malloc(strlen(text) + 1);
    return copy ? strcpy(copy, text) : NULL;
}

/* By insertion: OpenSSL sorts only a few properties at a time. */
WEAK void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    uint8_t *first = items;
    for (size_t i = 1; i < count; i++)
        for (uint8_t *at = first + i * size; at != first && compare(at - size, at) > 0; at -= size)
            for (uint8_t *left = at - size; left != at; left++) {
                uint8_t byte = left[0];
                left[0] = left[size];
                left[size] = byte;
            }
}
