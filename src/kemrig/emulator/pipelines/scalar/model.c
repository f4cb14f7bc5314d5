/* A three-stage core that runs one instruction at a time, from flash with no wait states. */
#include "../../model.h"
#include "prefetch.h"

/* ScalarCore.settings packs it, and ScalarCore.placement the last line. */
struct settings {
    int32_t pipeline_refill, load_after_store, slow_wait, slow_kib;
    int32_t multiplier_pipe, branch_pipe;
    uint32_t slow_buffers_start, slow_buffers_end, slow_stack_start;
};

/* Trait in thumb/decode.py explains them. */
enum trait { READS = 1, WRITES = 2, SINGLE = 4, FOLDS = 8, SPECULATES = 16 };

struct timing {
    uint8_t pipe, cycles, traits;
    uint8_t size;               /* in halfwords */
    uint8_t width;              /* of a single access, which may be unaligned */
    uint8_t lateness;           /* of a branch's target, in cycles after decoding */
    uint16_t address_registers; /* a bit for each */
    uint16_t computes;          /* by arithmetic, or by a store's base update */
    uint16_t loads;             /* a single load's destination, and its base if updated */
};

/* The instruction in the execute stage. */
struct executing {
    struct timing timing;
    int cycles;
    bool is_slow;
    int refill; /* owed if it was a taken branch */
};

struct model {
    struct notes notes;
    struct settings settings;
    struct executing last;
    struct prefetch prefetch;
};

size_t model_size(void)
{
    return sizeof(struct model);
}

void model_init(struct model *model, const int32_t *settings)
{
    model->settings = *(const struct settings *)settings;
}

void model_resume(struct model *model)
{
    model->last = (struct executing){0};
    model->prefetch = (struct prefetch){CAPACITY, 0};
}

static bool has(const struct timing *timing, int traits)
{
    return (timing->traits & traits) == traits;
}

static bool accesses_memory(const struct timing *timing)
{
    return timing->traits & (READS | WRITES);
}

/* A single access sends its address while a load before it gets its data. */
static bool could_overlap(const struct timing *last, const struct timing *timing)
{
    return has(last, READS | SINGLE) && has(timing, SINGLE);
}

/* No path forwards a result to the address generator, but a store follows a store at once. */
static uint32_t not_yet_addresses(const struct timing *last, const struct timing *timing)
{
    return has(last, WRITES) && has(timing, WRITES) ? 0 : last->computes;
}

static bool folds(const struct timing *last, const struct timing *timing)
{
    return has(timing, FOLDS) && last->size == 1 && !accesses_memory(last);
}

/* The bus splits an unaligned access into two, or into three for a word at an odd address. */
static int extra_transfers(uint32_t address, uint32_t width)
{
    if (width < 2 || (address & (width - 1)) == 0)
        return 0;
    return width == 4 && address % 2 ? 2 : 1;
}

static bool in_slow_ram(const struct settings *settings, uint32_t address)
{
    return address >= settings->slow_stack_start ||
           (address >= settings->slow_buffers_start && address < settings->slow_buffers_end);
}

/* What a read waits for the RAM: a write to finish, and a change of bank. The bus stays on a slow
 * bank only from one access straight to the next. */
static int read_delay(const struct model *model, bool is_slow, bool overlapped, bool stalled)
{
    const struct executing *last = &model->last;
    bool after_store = has(&last->timing, WRITES) && !stalled;
    bool was_slow = (overlapped || after_store) && last->is_slow;
    return after_store * model->settings.load_after_store +
           (is_slow != was_slow) * model->settings.slow_wait;
}

/* The cycles for which the execute stage is empty before this instruction. */
static int fetch_delay(struct model *model, const struct timing *timing, bool stalled)
{
    const struct executing *last = &model->last;
    int busy = (last->cycles ? last->cycles : 1) + stalled;
    bool flowing = busy == 1 && !accesses_memory(&last->timing);
    int starved = decode_next(&model->prefetch, timing->size, busy, flowing);
    if (has(timing, SPECULATES)) /* it asked for its target in place of the next word */
        model->prefetch.arriving = 0;
    return last->refill + starved;
}

/* An address register costs a cycle if it was just computed, and the overlap if just loaded. */
static void note_waits(struct model *model, const struct timing *timing, int fetch, int bus)
{
    const struct timing *last = &model->last.timing;
    uint32_t loaded = could_overlap(last, timing) ? last->loads : 0;
    uint32_t late = (not_yet_addresses(last, timing) | loaded) & timing->address_registers;
    if (late) {
        model->notes.waits[OPERAND]++;
        *model->notes.awaited = FIRST_REGISTER + __builtin_ctz(late);
    }
    model->notes.waits[FRONT_END] += fetch;
    model->notes.waits[PIPE] += bus;
}

static void run(struct model *model, const struct timing *timing, uint32_t address,
                uint64_t counters[COUNTERS])
{
    const struct timing *last = &model->last.timing;
    bool stalled = not_yet_addresses(last, timing) & timing->address_registers;
    bool overlapped = could_overlap(last, timing) && !(last->loads & timing->address_registers);
    bool is_slow = in_slow_ram(&model->settings, address);
    int bus = extra_transfers(address, timing->width);
    if (has(timing, READS))
        bus += read_delay(model, is_slow, overlapped, stalled);
    int executing = timing->cycles - overlapped - folds(last, timing) + bus;
    int fetch = fetch_delay(model, timing, stalled);
    if (model->notes.awaited)
        note_waits(model, timing, fetch, bus);

    counters[CYCLES] += fetch + stalled + executing;
    counters[FIRST_PIPE + timing->pipe] += stalled + executing;
    counters[FIRST_PIPE + model->settings.branch_pipe] += fetch;
    counters[MULTIPLY] += timing->pipe == model->settings.multiplier_pipe ? executing : 0;
    model->last = (struct executing){*timing, executing, is_slow, 0};
}

void model_execute(struct model *model, const struct timing *timing, uint32_t pc, uint32_t address,
                   uint64_t counters[COUNTERS])
{
    (void)pc;
    struct timing idle = {.pipe = timing->pipe, .cycles = 1, .size = timing->size};
    run(model, address == SKIPPED && accesses_memory(timing) ? &idle : timing, address, counters);
}

void model_branch(struct model *model, enum flow flow, uint32_t pc, uint32_t next, uint32_t target)
{
    (void)flow, (void)pc;
    if (target != next) {
        int refill = model->settings.pipeline_refill + model->last.timing.lateness;
        model->last = (struct executing){.refill = refill};
        redirect(&model->prefetch, target);
    }
}
