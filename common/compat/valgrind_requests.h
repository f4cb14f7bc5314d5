/* Stands in for valgrind/memcheck.h, in code that marks its public values for Valgrind. The runner
 * marks the secrets itself. */
#ifndef KEMRIG_VALGRIND_REQUESTS_H
#define KEMRIG_VALGRIND_REQUESTS_H

#include "supercop/crypto_declassify.h"

#define VALGRIND_MAKE_MEM_DEFINED(value, length) crypto_declassify(value, length)
#define VALGRIND_MAKE_MEM_UNDEFINED(value, length) ((void)0)

#endif
