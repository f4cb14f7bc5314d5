/* The GCC and Clang extensions that the C code relies on. */
#ifndef KEMRIG_COMPILER_H
#define KEMRIG_COMPILER_H

#define NOINLINE __attribute__((noinline))

/* Callers must assume that such a function changes every register that the ABI lets it change. */
#if __has_attribute(noipa)
#define OPAQUE_CALL __attribute__((noipa, unused))
#else
#define OPAQUE_CALL __attribute__((noinline, unused))
#endif

/* To a whole vector. */
#ifdef __AVX2__
#define ALIGNED __attribute__((aligned(32)))
#else
#define ALIGNED __attribute__((aligned(16)))
#endif

/* Forced inlining at -O0 gives every copy its own stack slots, and so huge frames. */
#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline, unused))
#else
#define INLINE static inline __attribute__((unused))
#endif

/* Unrolls the next loop fully. It must make at most 64 passes, a count known after inlining. */
#if !defined(__OPTIMIZE__) || defined(__OPTIMIZE_SIZE__)
#define UNROLL
#elif defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 64")
#endif

/* Keeps the next loop rolled, so that hot code stays in the instruction cache. */
#ifdef __clang__
#define ROLLED _Pragma("clang loop unroll(disable)")
#else
#define ROLLED _Pragma("GCC unroll 1")
#endif

#endif
