/* The sponge construction (FIPS 202, section 4). */
#include "keccak.h"

#include <string.h>

#include "keccak_f1600.h"
#include "share.h"

/* How many of length bytes fit in the current block. */
static size_t keccak_room(const kemrig_keccak *sponge, size_t rate, size_t length)
{
    return length < rate - sponge->position ? length : rate - sponge->position;
}

static void keccak_next_block(kemrig_keccak *sponge)
{
    kemrig_keccak_f1600(sponge->lanes);
    sponge->position = 0;
}

static void keccak_add_bytes(uint8_t *to, const uint8_t *in, size_t length)
{
    size_t i = 0;
    for (uint64_t x, y; length - i >= sizeof x; i += sizeof x) {
        memcpy(&x, to + i, sizeof x);
        memcpy(&y, in + i, sizeof y);
        x ^= y;
        memcpy(to + i, &x, sizeof x);
    }
    for (; i < length; i++)
        to[i] ^= in[i];
}

static void keccak_add_padding(uint64_t state[25], size_t rate, enum kemrig_keccak_domain domain,
                               size_t position)
{
    uint8_t *block = (uint8_t *)state;
    block[position] ^= (uint8_t)domain;
    block[rate - 1] ^= 0x80;
}

void kemrig_keccak_init(kemrig_keccak *sponge)
{
    memset(sponge, 0, sizeof *sponge);
}

void kemrig_keccak_absorb(kemrig_keccak *sponge, size_t rate, const uint8_t *in, size_t length)
{
    SHARE_BEGIN();
    for (size_t done = 0, step; done < length; done += step) {
        step = keccak_room(sponge, rate, length - done);
        keccak_add_bytes((uint8_t *)sponge->lanes + sponge->position, in + done, step);
        sponge->position += step;
        if (sponge->position == rate)
            keccak_next_block(sponge);
    }
    SHARE_END(SHARE_SHA3);
}

void kemrig_keccak_pad(kemrig_keccak *sponge, size_t rate, enum kemrig_keccak_domain domain)
{
    keccak_add_padding(sponge->lanes, rate, domain, sponge->position);
    sponge->position = rate;
}

void kemrig_keccak_squeeze(kemrig_keccak *sponge, size_t rate, uint8_t *out, size_t length)
{
    SHARE_BEGIN();
    for (size_t done = 0, step; done < length; done += step) {
        if (sponge->position == rate)
            keccak_next_block(sponge);
        step = keccak_room(sponge, rate, length - done);
        memcpy(out + done, (const uint8_t *)sponge->lanes + sponge->position, step);
        sponge->position += step;
    }
    SHARE_END(SHARE_SHA3);
}

void kemrig_keccak_hash(size_t rate, enum kemrig_keccak_domain domain, uint8_t *out,
                        size_t out_length, const uint8_t *in, size_t in_length)
{
    SHARE_BEGIN();
    kemrig_keccak sponge;
    kemrig_keccak_init(&sponge);
    kemrig_keccak_absorb(&sponge, rate, in, in_length);
    kemrig_keccak_pad(&sponge, rate, domain);
    kemrig_keccak_squeeze(&sponge, rate, out, out_length);
    SHARE_END(SHARE_SHA3);
}

void kemrig_keccak_add(uint64_t state[25], const uint8_t *in, size_t length)
{
    SHARE_BEGIN();
    keccak_add_bytes((uint8_t *)state, in, length);
    SHARE_END(SHARE_SHA3);
}

void kemrig_keccak_add_last(uint64_t state[25], size_t rate, enum kemrig_keccak_domain domain,
                            const uint8_t *in, size_t length)
{
    kemrig_keccak_add(state, in, length);
    keccak_add_padding(state, rate, domain, length);
}

void kemrig_keccak_permute_each(uint64_t states[][25], size_t count)
{
    SHARE_BEGIN();
    kemrig_keccak_f1600_each(states, count);
    SHARE_END(SHARE_SHA3);
}
