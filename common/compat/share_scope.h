/* SHARE_SCOPE(share), at the top of a function, gives all its time to that share. */
#ifndef KEMRIG_SHARE_SCOPE_H
#define KEMRIG_SHARE_SCOPE_H

#include "../share.h"

static inline void kemrig_share_leave(const enum kemrig_share *share)
{
    kemrig_share_end(*share);
}

#define SHARE_SCOPE(share)                                                              \
    const enum kemrig_share kemrig_scope __attribute__((cleanup(kemrig_share_leave))) = \
        (kemrig_share_begin(), share)

#endif
