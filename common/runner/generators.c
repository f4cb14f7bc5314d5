/* The runner's randombytes. No generator here is fit for real keys, and no library links them. */
#include <string.h>

#include "aes.h"
#include "randombytes.h"
#include "runner.h"
#include "share.h"

/* NIST's AES-256 CTR_DRBG (SP 800-90A, no derivation function), as the known answers use it. */
enum { DRBG_KEY = 32, DRBG_BLOCK = 16, DRBG_SEED = DRBG_KEY + DRBG_BLOCK };
static uint8_t drbg[DRBG_SEED]; /* the key, then the counter */

static void drbg_blocks(uint8_t *out, size_t length, const aes256ctx *cipher)
{
    while (length > 0) {
        uint8_t blocks[4 * DRBG_BLOCK];
        size_t part = length < sizeof blocks ? length : sizeof blocks, count = 0;
        for (; count * DRBG_BLOCK < part; count++) {
            for (int i = DRBG_SEED - 1; i >= DRBG_KEY && ++drbg[i] == 0; i--)
                ;
            memcpy(blocks + count * DRBG_BLOCK, drbg + DRBG_KEY, DRBG_BLOCK);
        }
        uint8_t encrypted[sizeof blocks];
        aes256_ecb(encrypted, blocks, count, cipher);
        memcpy(out, encrypted, part);
        out += part;
        length -= part;
    }
}

/* Ends by rekeying, so the output depends on where one request stops and the next starts. */
static void drbg_generate(uint8_t *out, size_t length)
{
    aes256ctx cipher;
    uint8_t next[DRBG_SEED];
    aes256_ecb_keyexp(&cipher, drbg);
    drbg_blocks(out, length, &cipher);
    drbg_blocks(next, sizeof next, &cipher);
    memcpy(drbg, next, sizeof drbg);
}

static void drbg_seed(const uint8_t *seed)
{
    memset(drbg, 0, sizeof drbg);
    drbg_generate(NULL, 0);
    for (int i = 0; i < DRBG_SEED; i++)
        drbg[i] ^= seed[i];
}

/* The cheap generator copies from a pool that is refilled between calls, off the clock. Within an
 * operation its output does not depend on how the requests are split. */
static RUNNER_ARRAY uint64_t pool[POOL_BYTES / 8];
static uint64_t pool_state, pool_inversion;
static size_t pool_used;

static void refill_pool(void)
{
    for (size_t i = 0; 8 * i < pool_used; i++) { /* SplitMix64 */
        uint64_t z = pool_state += 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        pool[i] = (z ^ z >> 31) ^ pool_inversion;
    }
    pool_used = 0;
}

static void pool_generate(uint8_t *out, size_t length)
{
    while (length > 0) {
        if (pool_used == sizeof pool)
            refill_pool();
        size_t part = length < sizeof pool - pool_used ? length : sizeof pool - pool_used;
        memcpy(out, (uint8_t *)pool + pool_used, part);
        pool_used += part;
        out += part;
        length -= part;
    }
}

/* The cheap stream, with each 32-bit word of its first `length` bytes anded and then ored. */
static struct {
    uint32_t kept, set;
    size_t length, done;
} mask;

static void masked_generate(uint8_t *out, size_t length)
{
    pool_generate(out, length);
    for (size_t i = 0; i < length && mask.done < mask.length; i++, mask.done++) {
        unsigned shift = 8 * (mask.done % 4);
        out[i] = (uint8_t)((out[i] & mask.kept >> shift) | mask.set >> shift);
    }
}

/* Bytes that are fixed beforehand, and served as one stream however the requests are split: those
 * that the job gives, or the DRBG's answers to a list of requests. They wait in the pool. */
enum { MOST_RUNS = 64 };
static struct {
    size_t used, length;
    uint32_t pieces[MOST_RUNS][2]; /* (length, times) of the requests for the DRBG */
    size_t run, run_count;
    bool spent;
} fixed;

static bool next_piece(void)
{
    while (fixed.run < fixed.run_count && fixed.pieces[fixed.run][1] == 0)
        fixed.run++;
    if (fixed.run == fixed.run_count)
        return false;
    fixed.pieces[fixed.run][1]--;
    fixed.used = 0;
    fixed.length = fixed.pieces[fixed.run][0];
    drbg_generate((uint8_t *)pool, fixed.length);
    return true;
}

static void fixed_generate(uint8_t *out, size_t length)
{
    while (length > 0) {
        if (fixed.used == fixed.length && !next_piece()) {
            if (!fixed.spent) /* code that wants more gets a fresh cheap stream */
                pool_used = sizeof pool;
            fixed.spent = true;
            pool_generate(out, length);
            return;
        }
        size_t part = length < fixed.length - fixed.used ? length : fixed.length - fixed.used;
        memcpy(out, (uint8_t *)pool + fixed.used, part);
        fixed.used += part;
        out += part;
        length -= part;
    }
}

static uint32_t read_at_most(size_t limit)
{
    uint64_t number = wire_number();
    if (number > limit)
        wire_refuse("too many fixed bytes");
    return (uint32_t)number;
}

static void read_fixed(bool in_pieces)
{
    memset(&fixed, 0, sizeof fixed);
    pool_used = 0; /* so that the pool is not refilled */
    if (!in_pieces) {
        fixed.length = read_at_most(sizeof pool);
        wire_bytes((uint8_t *)pool, fixed.length);
        return;
    }
    fixed.run_count = read_at_most(MOST_RUNS);
    for (size_t i = 0; i < fixed.run_count; i++) {
        fixed.pieces[i][0] = read_at_most(sizeof pool);
        fixed.pieces[i][1] = read_at_most(UINT32_MAX);
    }
}

static struct {
    void (*generate)(uint8_t *, size_t);
    uint64_t wordwise_length; /* requests of this length are served four bytes at a time */
    uint64_t failing_request; /* counted from 1 in each call; 0 for none */
    bool fails_with_one;      /* and not with -1 */
    bool secret;
} source = {.generate = pool_generate};

static uint64_t runs[2 * MOST_RUNS]; /* (length, times) for the requests of this call */
static size_t run_count;
static uint64_t requests;

/* Returns the count of the request's run, or null if there are too many runs to note. */
static uint64_t *note_request(size_t length)
{
    if (run_count == 0 || runs[2 * run_count - 2] != length) {
        if (run_count == MOST_RUNS)
            return NULL;
        runs[2 * run_count] = length;
        runs[2 * run_count++ + 1] = 0;
    }
    runs[2 * run_count - 1]++;
    return &runs[2 * run_count - 1];
}

/* Much code draws a word at a time, hundreds of times a call, and its figure must not be the cost
 * of our bookkeeping. So a run of words that need only be copied from the pool takes a short way.
 */
enum { WORD = 4 };
static uint64_t *words_in_run; /* null unless such a run is under way */

/* Not inlined, so that randombytes saves no registers on the short way. */
__attribute__((noinline)) static int serve_request(uint8_t *out, size_t length)
{
    uint64_t *times = note_request(length);
    bool only_copied =
        source.generate == pool_generate && !source.failing_request && !source.secret;
    words_in_run = length == WORD && only_copied ? times : NULL;
    if (++requests == source.failing_request)
        return source.fails_with_one ? 1 : -1;
    SHARE_BEGIN();
    size_t step = length == source.wordwise_length ? 4 : length;
    for (size_t done = 0; done < length; done += step)
        source.generate(out + done, step);
    hal_await_random(length);
    SHARE_END(SHARE_RANDOMBYTES);
    if (source.secret)
        mark_secret(out, length);
    return 0;
}

int randombytes(uint8_t *out, size_t length)
{
    if (length != WORD || !words_in_run || pool_used > sizeof pool - WORD)
        return serve_request(out, length);
    SHARE_BEGIN();
    const uint8_t *next = (uint8_t *)pool + pool_used;
    pool_used += WORD;
    ++*words_in_run;
    __builtin_memcpy(out, next, WORD); /* a load and a store, in freestanding builds too */
    hal_await_random(WORD);
    SHARE_END(SHARE_RANDOMBYTES);
    return 0;
}

void random_prepare(void)
{
    words_in_run = NULL;
    run_count = requests = 0;
    refill_pool();
}

void record_draws(void)
{
    record_numbers("draws", runs, 2 * run_count);
}

/* random cheap SEED | inverted | masked KEPT SET LENGTH | drbg HEX | wordwise LENGTH
 *      | given LENGTH HEX | pieces COUNT (LENGTH TIMES)... | fail REQUEST
 *      | positive (that request returns 1) | secret | seed (reports 48 bytes)
 */
void command_random(void)
{
    char word[WORD_LIMIT];
    uint8_t seed[DRBG_SEED];
    wire_word(word);
    if (strcmp(word, "cheap") == 0) {
        source.generate = pool_generate;
        pool_state = wire_number();
        pool_used = sizeof pool;
        pool_inversion = 0;
    } else if (strcmp(word, "inverted") == 0) {
        pool_inversion = UINT64_MAX;
    } else if (strcmp(word, "masked") == 0) {
        source.generate = masked_generate;
        mask.kept = (uint32_t)wire_number();
        mask.set = (uint32_t)wire_number();
        mask.length = wire_number();
        mask.done = 0;
    } else if (strcmp(word, "drbg") == 0) {
        source.generate = drbg_generate;
        wire_bytes(seed, sizeof seed);
        drbg_seed(seed);
    } else if (strcmp(word, "given") == 0 || strcmp(word, "pieces") == 0) {
        source.generate = fixed_generate;
        read_fixed(strcmp(word, "pieces") == 0);
    } else if (strcmp(word, "wordwise") == 0) {
        source.wordwise_length = wire_number();
    } else if (strcmp(word, "fail") == 0) {
        source.failing_request = wire_number();
        source.fails_with_one = false;
    } else if (strcmp(word, "positive") == 0) {
        source.fails_with_one = true;
    } else if (strcmp(word, "secret") == 0) {
        source.secret = true;
    } else if (strcmp(word, "seed") == 0) {
        source.generate(seed, sizeof seed);
        record_begin("bytes");
        record_bytes("hex", seed, sizeof seed);
        record_end();
    } else {
        wire_refuse("unknown generator");
    }
}
