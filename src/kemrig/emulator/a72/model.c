/* A trace-driven timing model of the Cortex-A72.
 *
 * One pass in program order gives each micro-op its dispatch, issue and retirement cycle from
 * those of older ones, so the oldest ready micro-op wins a pipe. Time runs from retirement to
 * retirement, like an unserialised read of the cycle counter. */
#include "predictor.h"
#include "resources.h"

/* uop.py mirrors the pipes, the registers and struct uop. */
enum pipe { B, I0, I1, M, F0, F1, L, S, PIPES, EITHER_I = PIPES, EITHER_F };
enum { REGISTERS = 67, MOST_SOURCES = 6, MOST_RESULTS = 2 };

enum { ALTERNATE = 2 }; /* a steering policy; the other picks the emptier queue */
enum { FETCH_BYTES = 16, FETCH_AHEAD = 4, STORE_BYTES = 16 };

struct uop {
    uint8_t pipe, latency, occupancy;
    uint8_t accumulator, forwarding; /* needed late if produced on the same forwarding path */
    uint8_t offset, size;            /* its part of the instruction's memory access */
    uint8_t halves;                  /* 64-bit vector results */
    uint8_t source_count, result_count;
    uint8_t sources[MOST_SOURCES], results[MOST_RESULTS];
};

struct timing {
    uint8_t count;
    struct uop uops[];
};

/* In the order of PARAMETERS in parameters.py, which explains them. */
struct parameters {
    int32_t decode_width, dispatch_width, rename_width;
    int32_t reorder_buffer, issue_queue, vector_results, loads_in_flight, stores_in_flight;
    int32_t release_delay, vector_steering, integer_steering;
    int32_t store_forwarding, split_store, taken_branch, misprediction, data_miss, code_miss;
};

/* What has gone through dispatch in the current cycle. */
struct group {
    uint8_t instructions, uops, halves;
    uint8_t sent[PIPES];
};

struct model {
    struct parameters parameters;
    cycle now, fetched, issued, retired;
    struct group group;
    uint32_t fetch_block, fetch_line;
    enum pipe last_integer, last_vector;
    struct value {
        cycle ready, forwarded;
        int forwarding;
    } registers[REGISTERS];
    struct window instructions, vector_results, loads, stores;
    struct queue queues[PIPES];
    struct calendar calendars[PIPES];
    struct cache data_cache, code_cache;
    struct store_history history;
    struct predictor predictor;
};

size_t model_size(void)
{
    return sizeof(struct model);
}

void model_init(struct model *model, const int32_t *parameters)
{
    model->parameters = *(const struct parameters *)parameters;
    model->now = model->fetched = model->retired = 1;
}

void model_resume(struct model *model)
{
    model->predictor.depth = 0;
}

static void wait_until(struct model *model, cycle at)
{
    if (at > model->now) {
        model->now = at;
        model->group = (struct group){0};
    }
}

static void fetch(struct model *model, uint32_t pc)
{
    if (pc / FETCH_BYTES != model->fetch_block) {
        model->fetch_block = pc / FETCH_BYTES;
        model->fetched = later(model->fetched + 1, model->now - FETCH_AHEAD);
    }
    if (pc / LINE_BYTES != model->fetch_line) {
        model->fetch_line = pc / LINE_BYTES;
        if (!cache_access(&model->code_cache, CODE_WAYS, model->fetch_line))
            model->fetched += model->parameters.code_miss;
    }
}

static void rename_results(struct model *model, int halves)
{
    const struct parameters *limits = &model->parameters;
    for (int k = 0; k < halves; k++) {
        if (model->group.halves >= limits->rename_width)
            wait_until(model, model->now + 1);
        model->group.halves++;
    }
    wait_until(model, window_free_at(&model->vector_results, limits->vector_results + 1 - halves));
}

/* When the pipe's queue can take a micro-op. M, and L and S together, take two a cycle. */
static cycle queue_open_at(const struct model *model, enum pipe pipe)
{
    const uint8_t *sent = model->group.sent;
    bool full = pipe == L || pipe == S ? sent[L] + sent[S] >= 2 : sent[pipe] >= (pipe == M ? 2 : 1);
    return later(model->now + full,
                 queue_free_at(&model->queues[pipe], model->parameters.issue_queue));
}

/* Chooses between `first` and the pipe after it. */
static enum pipe steer(const struct model *model, enum pipe first, enum pipe last, int policy)
{
    enum pipe second = first + 1, other = last == first ? second : first;
    if (policy == ALTERNATE)
        return other;
    cycle open = queue_open_at(model, first), second_open = queue_open_at(model, second);
    if (open != second_open)
        return open < second_open ? first : second;
    int size = model->parameters.issue_queue;
    int excess = queue_occupancy(&model->queues[first], size, open) -
                 queue_occupancy(&model->queues[second], size, open);
    return excess == 0 ? other : excess < 0 ? first : second;
}

/* Waits for every resource that the micro-op needs, and returns its pipe. */
static enum pipe dispatch(struct model *model, const struct uop *uop)
{
    const struct parameters *limits = &model->parameters;
    enum pipe pipe = uop->pipe;
    if (model->group.uops >= limits->dispatch_width)
        wait_until(model, model->now + 1);
    if (uop->halves)
        rename_results(model, uop->halves);
    if (uop->size)
        wait_until(model, pipe == L ? window_free_at(&model->loads, limits->loads_in_flight)
                                    : window_free_at(&model->stores, limits->stores_in_flight));
    if (pipe == EITHER_I)
        pipe = steer(model, I0, model->last_integer, limits->integer_steering);
    else if (pipe == EITHER_F)
        pipe = steer(model, F0, model->last_vector, limits->vector_steering);
    wait_until(model, queue_open_at(model, pipe));
    model->group.sent[pipe]++;
    model->group.uops++;
    if (pipe == I0 || pipe == I1)
        model->last_integer = pipe;
    if (pipe == F0 || pipe == F1)
        model->last_vector = pipe;
    return pipe;
}

static cycle operands_ready_at(const struct model *model, const struct uop *uop)
{
    const struct value *accumulator = &model->registers[uop->accumulator];
    bool forwarded = uop->forwarding && accumulator->forwarding == uop->forwarding;
    cycle ready = forwarded ? accumulator->forwarded : accumulator->ready;
    for (int k = 0; k < uop->source_count; k++)
        ready = later(ready, model->registers[uop->sources[k]].ready);
    return ready;
}

struct cost {
    cycle earliest;
    int latency, occupancy;
};

static void access_memory(struct model *model, const struct uop *uop, uint32_t address,
                          struct cost *cost)
{
    const struct parameters *costs = &model->parameters;
    bool two_lines = address % LINE_BYTES + uop->size > LINE_BYTES;
    bool hit = cache_access(&model->data_cache, DATA_WAYS, address / LINE_BYTES);
    if (two_lines)
        hit &= cache_access(&model->data_cache, DATA_WAYS, address / LINE_BYTES + 1);
    if (uop->pipe == S) {
        if (address % STORE_BYTES + uop->size > STORE_BYTES)
            cost->occupancy += costs->split_store;
        return;
    }
    cost->occupancy += two_lines;
    cost->latency += two_lines + (hit ? 0 : costs->data_miss);
    cycle stored = history_last_store(&model->history, address, uop->size);
    if (stored)
        cost->earliest = later(cost->earliest, stored + costs->store_forwarding);
}

static void retire(struct model *model, const struct uop *uop, cycle done)
{
    model->retired = later(model->retired, done);
    cycle release = model->retired + model->parameters.release_delay;
    for (int k = 0; k < uop->halves; k++)
        window_push(&model->vector_results, release);
    if (uop->size)
        window_push(uop->pipe == L ? &model->loads : &model->stores, release);
}

static void run_uop(struct model *model, const struct uop *uop, uint32_t address,
                    uint64_t counters[COUNTERS])
{
    enum pipe pipe = dispatch(model, uop);
    struct cost cost = {later(model->now + 1, operands_ready_at(model, uop)), uop->latency,
                        uop->occupancy};
    if (uop->size)
        access_memory(model, uop, address, &cost);

    cycle issue = calendar_book(&model->calendars[pipe], cost.earliest, cost.occupancy);
    model->issued = issue;
    queue_push(&model->queues[pipe], model->parameters.issue_queue, issue + 1);
    if (uop->size && pipe == S)
        history_store(&model->history, address, uop->size, issue + cost.occupancy - 1);
    for (int k = 0; k < uop->result_count; k++)
        model->registers[uop->results[k]] =
            (struct value){issue + cost.latency, issue + cost.occupancy, uop->forwarding};
    retire(model, uop, issue + later(cost.latency, cost.occupancy));

    counters[FIRST_PIPE + pipe] += cost.occupancy;
    if (uop->pipe == F0)
        counters[MULTIPLY] += cost.occupancy;
}

void model_execute(struct model *model, const struct timing *timing, uint32_t pc, uint32_t address,
                   uint64_t counters[COUNTERS])
{
    const struct parameters *limits = &model->parameters;
    fetch(model, pc);
    cycle decoded = model->now + (model->group.instructions >= limits->decode_width);
    cycle has_room = window_free_at(&model->instructions, limits->reorder_buffer);
    wait_until(model, later(later(model->fetched, decoded), has_room));
    for (int k = 0; k < timing->count; k++) {
        run_uop(model, &timing->uops[k], address + timing->uops[k].offset, counters);
        model->group.instructions += k == 0;
    }
    window_push(&model->instructions, model->retired + limits->release_delay);
    counters[CYCLES] = model->retired - 1;
}

void model_branch(struct model *model, enum flow flow, uint32_t pc, uint32_t next, uint32_t target)
{
    if (target != next) {
        model->fetched += model->parameters.taken_branch;
        model->fetch_block = 0;
    }
    if (!predict(&model->predictor, flow, pc, target))
        model->fetched = model->issued + model->parameters.misprediction;
}
