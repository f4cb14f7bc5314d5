#ifndef KEMRIG_SORT_H
#define KEMRIG_SORT_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

#define sort_uint32 kemrig_sort_uint32

/* Sorts x[0..n) ascending. Branches and addresses depend on n alone. */
NOINLINE void sort_uint32(uint32_t *x, size_t n);

#endif
