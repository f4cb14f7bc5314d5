/* With -DPROFILE_HASHING, the time between SHARE_BEGIN and SHARE_END goes to one primitive's share.
 * Pairs may nest; the outermost takes the time. */
#ifndef KEMRIG_SHARE_H
#define KEMRIG_SHARE_H

enum kemrig_share { SHARE_SHA2, SHARE_SHA3, SHARE_AES, SHARE_RANDOMBYTES, SHARE_COUNT };

void kemrig_share_begin(void);
void kemrig_share_end(enum kemrig_share share);

#ifdef PROFILE_HASHING
#define SHARE_BEGIN() kemrig_share_begin()
#define SHARE_END(share) kemrig_share_end(share)
#else
#define SHARE_BEGIN() ((void)0)
#define SHARE_END(share) ((void)0)
#endif

#endif
