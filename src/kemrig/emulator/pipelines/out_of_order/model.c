/* A trace-driven timing model of an out-of-order core.
 *
 * One pass in program order gives each micro-op its dispatch, issue and retirement cycle from
 * those of older ones, so the oldest ready micro-op wins a pipe. Time runs from retirement to
 * retirement, like an unserialised read of the cycle counter. */
#include "predictor.h"
#include "resources.h"

/* cores/out_of_order.py mirrors these limits and struct settings. */
enum { MOST_PIPES = COUNTERS - FIRST_PIPE, MOST_GROUPS = 8, MOST_MEMBERS = 6 };

/* aarch64/uop.py mirrors the registers and struct uop. */
enum { REGISTERS = 67, MOST_SOURCES = 6, MOST_RESULTS = 2 };

enum { ALTERNATE = 2 }; /* a steering policy; the other picks the emptier queue */
enum { FETCH_AHEAD = 4, STORE_BYTES = 16 };

struct uop {
    uint8_t route; /* a pipe, or a group, whose numbers follow the pipes' */
    uint8_t latency, occupancy;
    uint8_t accumulator, forwarding; /* needed late if produced on the same forwarding path */
    uint8_t offset, size;            /* its part of the instruction's memory access */
    uint8_t stores;                  /* whether that access is a store */
    uint8_t halves;                  /* 64-bit vector results */
    uint8_t source_count, result_count;
    uint8_t sources[MOST_SOURCES], results[MOST_RESULTS];
};

struct timing {
    uint8_t count;
    struct uop uops[];
};

/* In the order of PARAMETERS in cores/out_of_order.py, which explains them. */
struct parameters {
    int32_t decode_width, dispatch_width, rename_width;
    int32_t reorder_buffer, issue_queue, vector_results, loads_in_flight, stores_in_flight;
    int32_t release_delay, vector_steering, integer_steering;
    int32_t store_forwarding, split_store, taken_branch, misprediction, data_miss, code_miss;
};

struct pipe {
    int32_t intake, port; /* it takes a micro-op while its port has had fewer in this cycle */
};

/* Pipes of which any may take a micro-op. */
struct group {
    int32_t steering, count, members[MOST_MEMBERS];
};

struct settings {
    struct parameters parameters;
    int32_t fetch_shift, line_shift; /* the logarithms of their sizes in bytes */
    struct geometry data_cache, code_cache;
    int32_t pipe_count, multiplier;
    struct pipe pipes[MOST_PIPES];
    struct group groups[MOST_GROUPS];
};

/* What has gone through dispatch in the current cycle. */
struct batch {
    uint8_t instructions, uops, halves;
    uint8_t sent[MOST_PIPES];
};

struct model {
    struct settings core;
    cycle now, fetched, issued, retired;
    struct batch batch;
    uint32_t fetch_block, fetch_line;
    uint64_t dispatched, last_used[MOST_PIPES]; /* counted in micro-ops */
    struct value {
        cycle ready, forwarded;
        int forwarding;
    } registers[REGISTERS];
    struct window instructions, vector_results, loads, stores;
    struct queue queues[MOST_PIPES];
    struct calendar calendars[MOST_PIPES];
    struct cache data_cache, code_cache;
    struct store_history history;
    struct predictor predictor;
};

size_t model_size(void)
{
    return sizeof(struct model);
}

void model_init(struct model *model, const int32_t *settings)
{
    model->core = *(const struct settings *)settings;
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
        model->batch = (struct batch){0};
    }
}

static void fetch(struct model *model, uint32_t pc)
{
    if (pc >> model->core.fetch_shift != model->fetch_block) {
        model->fetch_block = pc >> model->core.fetch_shift;
        model->fetched = later(model->fetched + 1, model->now - FETCH_AHEAD);
    }
    if (pc >> model->core.line_shift != model->fetch_line) {
        model->fetch_line = pc >> model->core.line_shift;
        if (!cache_access(&model->code_cache, model->core.code_cache, model->fetch_line))
            model->fetched += model->core.parameters.code_miss;
    }
}

static void rename_results(struct model *model, int halves)
{
    const struct parameters *limits = &model->core.parameters;
    for (int k = 0; k < halves; k++) {
        if (model->batch.halves >= limits->rename_width)
            wait_until(model, model->now + 1);
        model->batch.halves++;
    }
    wait_until(model, window_free_at(&model->vector_results, limits->vector_results + 1 - halves));
}

/* When the pipe's queue can take a micro-op. */
static cycle queue_open_at(const struct model *model, int pipe)
{
    const struct pipe *entry = &model->core.pipes[pipe];
    bool full = model->batch.sent[entry->port] >= entry->intake;
    return later(model->now + full,
                 queue_free_at(&model->queues[pipe], model->core.parameters.issue_queue));
}

/* Whether `pipe` is a better choice than `rival`. Of equals, the longer unused is. */
static bool is_better(const struct model *model, int pipe, int rival, int steering)
{
    if (steering != ALTERNATE) {
        cycle open = queue_open_at(model, pipe), rival_open = queue_open_at(model, rival);
        if (open != rival_open)
            return open < rival_open;
        int size = model->core.parameters.issue_queue;
        int excess = queue_occupancy(&model->queues[pipe], size, open) -
                     queue_occupancy(&model->queues[rival], size, open);
        if (excess)
            return excess < 0;
    }
    return model->last_used[pipe] < model->last_used[rival];
}

static int steer(const struct model *model, const struct group *group)
{
    int best = group->members[0];
    for (int k = 1; k < group->count; k++)
        if (is_better(model, group->members[k], best, group->steering))
            best = group->members[k];
    return best;
}

/* Waits for every resource that the micro-op needs, and returns its pipe. */
static int dispatch(struct model *model, const struct uop *uop)
{
    const struct parameters *limits = &model->core.parameters;
    int pipe = uop->route;
    if (model->batch.uops >= limits->dispatch_width)
        wait_until(model, model->now + 1);
    if (uop->halves)
        rename_results(model, uop->halves);
    if (uop->size)
        wait_until(model, uop->stores ? window_free_at(&model->stores, limits->stores_in_flight)
                                      : window_free_at(&model->loads, limits->loads_in_flight));
    if (pipe >= model->core.pipe_count)
        pipe = steer(model, &model->core.groups[pipe - model->core.pipe_count]);
    wait_until(model, queue_open_at(model, pipe));
    model->batch.sent[model->core.pipes[pipe].port]++;
    model->batch.uops++;
    model->last_used[pipe] = ++model->dispatched;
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
    const struct parameters *costs = &model->core.parameters;
    uint32_t line = address >> model->core.line_shift;
    bool two_lines = (address + uop->size - 1) >> model->core.line_shift != line;
    bool hit = cache_access(&model->data_cache, model->core.data_cache, line);
    if (two_lines)
        hit &= cache_access(&model->data_cache, model->core.data_cache, line + 1);
    if (uop->stores) {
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
    cycle release = model->retired + model->core.parameters.release_delay;
    for (int k = 0; k < uop->halves; k++)
        window_push(&model->vector_results, release);
    if (uop->size)
        window_push(uop->stores ? &model->stores : &model->loads, release);
}

static void run_uop(struct model *model, const struct uop *uop, uint32_t address,
                    uint64_t counters[COUNTERS])
{
    int pipe = dispatch(model, uop);
    struct cost cost = {later(model->now + 1, operands_ready_at(model, uop)), uop->latency,
                        uop->occupancy};
    if (uop->size)
        access_memory(model, uop, address, &cost);

    cycle issue = calendar_book(&model->calendars[pipe], cost.earliest, cost.occupancy);
    model->issued = issue;
    queue_push(&model->queues[pipe], model->core.parameters.issue_queue, issue + 1);
    if (uop->stores)
        history_store(&model->history, address, uop->size, issue + cost.occupancy - 1);
    for (int k = 0; k < uop->result_count; k++)
        model->registers[uop->results[k]] =
            (struct value){issue + cost.latency, issue + cost.occupancy, uop->forwarding};
    retire(model, uop, issue + later(cost.latency, cost.occupancy));

    counters[FIRST_PIPE + pipe] += cost.occupancy;
    if (uop->route == model->core.multiplier)
        counters[MULTIPLY] += cost.occupancy;
}

void model_execute(struct model *model, const struct timing *timing, uint32_t pc, uint32_t address,
                   uint64_t counters[COUNTERS])
{
    const struct parameters *limits = &model->core.parameters;
    fetch(model, pc);
    cycle decoded = model->now + (model->batch.instructions >= limits->decode_width);
    cycle has_room = window_free_at(&model->instructions, limits->reorder_buffer);
    wait_until(model, later(later(model->fetched, decoded), has_room));
    for (int k = 0; k < timing->count; k++) {
        run_uop(model, &timing->uops[k], address + timing->uops[k].offset, counters);
        model->batch.instructions += k == 0;
    }
    window_push(&model->instructions, model->retired + limits->release_delay);
    counters[CYCLES] = model->retired - 1;
}

void model_branch(struct model *model, enum flow flow, uint32_t pc, uint32_t next, uint32_t target)
{
    if (target != next) {
        model->fetched += model->core.parameters.taken_branch;
        model->fetch_block = 0;
    }
    if (!predict(&model->predictor, flow, pc, target))
        model->fetched = model->issued + model->core.parameters.misprediction;
}
