/* PQClean's portability macros, for GCC and Clang. */
#ifndef KEMRIG_PQCLEAN_COMPAT_H
#define KEMRIG_PQCLEAN_COMPAT_H

#define PQCLEAN_VLA(type, name, length) type name[length]
#define PQCLEAN_PREVENT_BRANCH_HACK(value) __asm__("" : "+r"(value));

#endif
