/* In PQClean's API a hash or cipher context lies on the heap until it is released. Ours lie inline,
 * so with -DCOUNT_CONTEXTS the runner counts those that PQClean's would still hold. */
#ifndef KEMRIG_CONTEXTS_H
#define KEMRIG_CONTEXTS_H

enum kemrig_context { CONTEXT_SHA3, CONTEXT_SHA2, CONTEXT_AES, CONTEXT_KINDS };

extern unsigned kemrig_contexts[CONTEXT_KINDS];

#if defined(COUNT_CONTEXTS) && defined(KEMRIG_RUNNER)
#define CONTEXT_ACQUIRE(kind) ((void)kemrig_contexts[kind]++)
#define CONTEXT_RELEASE(kind) ((void)kemrig_contexts[kind]--)
#else
#define CONTEXT_ACQUIRE(kind) ((void)0)
#define CONTEXT_RELEASE(kind) ((void)0)
#endif

#endif
