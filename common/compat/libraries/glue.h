/* What joins a compiled library to the runner. kemrig writes settings.h, whose LIBRARY_* macros
 * name the library's functions and give the scheme's sizes. */
#ifndef KEMRIG_LIBRARIES_GLUE_H
#define KEMRIG_LIBRARIES_GLUE_H

#include <stddef.h>
#include <stdint.h>

#include "randombytes.h"
#ifndef LIBRARY_BESIDE_SOURCES /* which call it themselves */
#include "settings.h"
#endif

/* Each kind of library has a file that defines these four, or for a signature the first two
 * and kemrig_library_{signature,verify}, with _ctx if they take a context. The first is not
 * timed. */
void kemrig_library_prepare(void);
int kemrig_library_keypair(uint8_t *pk, uint8_t *sk);
int kemrig_library_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int kemrig_library_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

void kemrig_library_start(void);
void kemrig_library_start_runtime(void);
void *kemrig_library_symbol(const char *name);
_Noreturn void kemrig_library_give_up(const char *reason);

/* IMPORT(result, name, parameters) declares one of the library's functions. */
#define IMPORT(result, name, parameters) IMPORT_EXPANDED(result, name, parameters)
#if defined(LIBRARY_FILES) && defined(LIBRARY_WITHOUT_LIBC)
#define IMPORT_EXPANDED(result, name, parameters) \
    result name parameters __asm__("kemrig_exported_" #name)
#elif defined(LIBRARY_FILES)
#define IMPORT_EXPANDED(result, name, parameters)                  \
    static result(*name) parameters;                               \
    __attribute__((constructor)) static void import_##name(void)   \
    {                                                              \
        name = (result(*) parameters)kemrig_library_symbol(#name); \
    }                                                              \
    static result(*name) parameters
#else
#define IMPORT_EXPANDED(result, name, parameters) result name parameters
#endif

#endif
