/* Unicorn's hooks. They never call Python: they stop the engine and leave the reason in `stop`.
 *
 * Data addresses are computed from registers in the instruction hook. Unicorn's own memory hooks
 * would recover the program counter on every access, in time proportional to the block's length.
 *
 * instruction.py and hooks.py mirror the enums and structures. */
#include "call_tree.h"
#include "model.h"
#include "tallies.h"

enum stop { RUNNING, EXCEPTION, BAD_ACCESS, UNDECODED, REFUSED, LOG_FULL, MISALIGNED };
enum event_kind { NO_EVENT, BRANCH, ADDRESS, DIVISION };

enum { PAGE_BYTES = 4096, MAY_READ = 1, MAY_WRITE = 2, MAY_EXECUTE = 4 };
enum { UC_MEM_READ = 16, UC_MEM_WRITE = 17 };
enum { SUPERVISOR_CALL = 2, HYPERCALL = 0x4b00, READ_CYCLES = 3 };
enum { OUTSIDE_IT_BLOCK = 1 << 24 }; /* an EPSR with only the Thumb bit set */
enum { LOG_HEADROOM = 1024 };        /* for the events until the engine can next be stopped */

struct instruction {
    uint8_t flow;
    uint8_t event;          /* ADDRESS or DIVISION, if its operands matter */
    uint8_t refused;        /* the processor lacks it */
    uint8_t timed;          /* the model knows it */
    uint16_t first, second; /* Unicorn's registers, or 0: base and index, or dividend and divisor */
    uint16_t signed_index, shift;
    int32_t offset;
    uint8_t size;
    uint8_t shadow;  /* how many of the following instructions it makes conditional: Thumb's IT */
    uint8_t aligned; /* its address must be a multiple of 4 */
    uint8_t padding;
    uint8_t timing[];
};

struct event {
    uint32_t kind, pc;
    uint64_t value;
};

struct tlb_entry {
    uint64_t physical;
    uint32_t permissions;
};

struct tracer {
    int (*read_register)(void *engine, int id, void *value);
    int (*write_register)(void *engine, int id, const void *value);
    int (*stop_engine)(void *engine);
    int32_t pc_register, call_register, argument_register, it_register;
    int32_t upper_register; /* for the top of a 64-bit result, or 0 if one register holds it all */

    const uint8_t *permissions; /* of each page */
    uint64_t memory_bytes, denied_page;

    const struct instruction *const *code; /* by halfword from code_start; null until decoded */
    const uint8_t *starts_function;        /* likewise */
    uint64_t code_start;

    uint32_t stop, stop_detail;
    uint64_t stop_pc, stop_address;

    uint32_t last_flow, last_pc, last_size;
    uint32_t shadowed;   /* what is left of an IT block */
    struct model *model; /* null unless timing */
    uint64_t counters[COUNTERS];
    struct call_tree tree;   /* without nodes unless profiling */
    struct tallies *tallies; /* null unless annotating */
    uint64_t digest;
    struct event *log; /* null unless events are kept */
    uint32_t log_capacity, log_used;
};

static uint64_t read_register(const struct tracer *tracer, void *engine, int id)
{
    uint64_t value = 0;
    if (id)
        tracer->read_register(engine, id, &value);
    return value;
}

static void halt(struct tracer *tracer, void *engine, enum stop reason)
{
    tracer->stop = reason;
    tracer->stop_pc = read_register(tracer, engine, tracer->pc_register);
    tracer->stop_engine(engine);
}

/* Sends a denied page beyond the end of memory, so that on_bad_access learns the exact address.
 * Unicorn only takes its fast path for a store if the page's entry forbids execution. */
bool on_tlb_miss(void *engine, uint64_t page, int access, struct tlb_entry *entry,
                 struct tracer *tracer)
{
    uint32_t needed = access == UC_MEM_READ    ? MAY_READ
                      : access == UC_MEM_WRITE ? MAY_WRITE
                                               : MAY_EXECUTE;
    /* Unicorn has just written this access's IT state back, where the next block would find it. */
    if (tracer->it_register && needed != MAY_EXECUTE)
        tracer->write_register(engine, tracer->it_register, &(uint32_t){OUTSIDE_IT_BLOCK});
    uint32_t granted = page < tracer->memory_bytes ? tracer->permissions[page / PAGE_BYTES] : 0;
    if (granted & needed) {
        *entry = (struct tlb_entry){page, granted};
    } else {
        *entry = (struct tlb_entry){tracer->memory_bytes, needed};
        tracer->denied_page = page;
    }
    return true;
}

bool on_bad_access(void *engine, int access, uint64_t physical, int size, int64_t value,
                   struct tracer *tracer)
{
    (void)size, (void)value;
    if (tracer->stop == RUNNING) {
        tracer->stop_detail = (uint32_t)access;
        tracer->stop_address = tracer->denied_page + (physical - tracer->memory_bytes);
        halt(tracer, engine, BAD_ACCESS);
    }
    return false;
}

void on_exception(void *engine, uint32_t number, struct tracer *tracer)
{
    if (tracer->stop != RUNNING)
        return;
    if (number == SUPERVISOR_CALL &&
        read_register(tracer, engine, tracer->call_register) == HYPERCALL &&
        read_register(tracer, engine, tracer->argument_register) == READ_CYCLES) {
        uint64_t cycles = tracer->counters[CYCLES];
        tracer->write_register(engine, tracer->argument_register, &cycles);
        if (tracer->upper_register)
            tracer->write_register(engine, tracer->upper_register, &(uint32_t){cycles >> 32});
        return;
    }
    tracer->stop_detail = number;
    halt(tracer, engine, EXCEPTION);
}

static size_t slot(const struct tracer *tracer, uint64_t pc)
{
    return (pc - tracer->code_start) / 2;
}

/* Runs outside spans, in the stretches of code that hold refused instructions. */
void on_maybe_refused(void *engine, uint64_t pc, uint32_t size, struct tracer *tracer)
{
    (void)size;
    const struct instruction *instruction = tracer->code[slot(tracer, pc)];
    if (instruction && instruction->refused)
        halt(tracer, engine, REFUSED);
}

static uint64_t data_address(const struct tracer *tracer, void *engine,
                             const struct instruction *instruction)
{
    uint64_t index = read_register(tracer, engine, instruction->second);
    if (instruction->signed_index)
        index = (index ^ 0x80000000) - 0x80000000;
    return read_register(tracer, engine, instruction->first) + (index << instruction->shift) +
           (uint64_t)instruction->offset;
}

/* Of the magnitude of a division's operand. `shift` leaves the top of a 32-bit one in bit 63. */
static int significant_bits(uint64_t operand, const struct instruction *division)
{
    uint64_t value = operand << division->shift;
    if (division->signed_index && value >> 63)
        value = -value;
    return value ? 64 - __builtin_clzll(value) - division->shift : 0;
}

static uint32_t quotient_bits(const struct tracer *tracer, void *engine,
                              const struct instruction *division)
{
    int dividend = significant_bits(read_register(tracer, engine, division->first), division);
    int divisor = significant_bits(read_register(tracer, engine, division->second), division);
    return divisor && dividend >= divisor ? (uint32_t)(dividend - divisor + 1) : 0;
}

static void follow_calls(struct tracer *tracer, uint32_t target)
{
    enum flow flow = tracer->last_flow;
    bool call = flow == CALL || flow == INDIRECT_CALL;
    uint32_t next = tracer->last_pc + tracer->last_size;
    bool falls_through = flow == CONDITIONAL && target == next;
    bool enters = !falls_through && tracer->starts_function[slot(tracer, target)];
    if (!call && !enters && flow != RETURN)
        return;
    tree_charge(&tracer->tree, tracer->counters);
    if (call)
        tree_call(&tracer->tree, target, next);
    else if (flow == RETURN)
        tree_return(&tracer->tree, target);
    else
        tree_tail_call(&tracer->tree, target);
}

static void remember(struct tracer *tracer, const struct instruction *instruction, uint32_t pc)
{
    tracer->last_flow = instruction->flow;
    tracer->last_pc = pc;
    tracer->last_size = instruction->size;
    tracer->shadowed = tracer->shadowed ? tracer->shadowed - 1 : instruction->shadow;
    tracer->counters[INSTRUCTIONS]++;
}

/* Unicorn calls no hook for an instruction whose IT block skips it. Passes over the next such
 * before `pc` and returns it, or returns null. */
static const struct instruction *next_skipped(struct tracer *tracer, uint64_t pc)
{
    uint32_t next = tracer->last_pc + tracer->last_size;
    if (!tracer->shadowed || next == pc)
        return NULL;
    const struct instruction *skipped = tracer->code[slot(tracer, next)];
    remember(tracer, skipped, next);
    tracer->last_flow = PLAIN;
    return skipped;
}

/* Inside an IT block, Unicorn runs on for a few instructions after it is told to stop. */
static void require_alignment(struct tracer *tracer, void *engine,
                              const struct instruction *instruction, uint64_t address)
{
    if (instruction->aligned && address % 4 != 0 && tracer->stop == RUNNING) {
        tracer->stop_address = address;
        halt(tracer, engine, MISALIGNED);
    }
}

/* Runs before each instruction of a span that is otherwise unobserved. */
void on_checked_instruction(void *engine, uint64_t pc, uint32_t size, struct tracer *tracer)
{
    (void)size;
    const struct instruction *instruction = tracer->code[slot(tracer, pc)];
    if (!instruction)
        halt(tracer, engine, UNDECODED);
    else if (instruction->aligned)
        require_alignment(tracer, engine, instruction, data_address(tracer, engine, instruction));
}

/* Gives the instruction just timed what the call tree's current function is charged for it. */
static void tally_last(struct tracer *tracer)
{
    uint32_t function = tracer->tree.nodes[tracer->tree.current].function;
    tally_instruction(tracer->tallies, slot(tracer, tracer->last_pc), function, tracer->last_pc,
                      tracer->last_size, tracer->counters, ((struct notes *)tracer->model)->waits);
}

/* Inlined into each hook, so that plain timing pays nothing for annotation. */
__attribute__((always_inline)) static inline void
time_instruction(void *engine, uint64_t pc, struct tracer *tracer, bool annotating)
{
    const struct instruction *instruction = tracer->code[slot(tracer, pc)];
    if (!instruction || !instruction->timed) {
        halt(tracer, engine, instruction ? REFUSED : UNDECODED);
        return;
    }
    for (const struct instruction *skipped; (skipped = next_skipped(tracer, pc));) {
        model_execute(tracer->model, (const struct timing *)skipped->timing, tracer->last_pc,
                      SKIPPED, tracer->counters);
        if (annotating)
            tally_last(tracer);
    }
    if (tracer->last_flow != PLAIN) {
        model_branch(tracer->model, tracer->last_flow, tracer->last_pc,
                     tracer->last_pc + tracer->last_size, (uint32_t)pc);
        if (tracer->tree.nodes)
            follow_calls(tracer, (uint32_t)pc);
    }
    uint64_t address =
        instruction->event == ADDRESS ? data_address(tracer, engine, instruction) : 0;
    require_alignment(tracer, engine, instruction, address);
    if (instruction->event == DIVISION)
        address = quotient_bits(tracer, engine, instruction);
    model_execute(tracer->model, (const struct timing *)instruction->timing, (uint32_t)pc,
                  (uint32_t)address, tracer->counters);
    remember(tracer, instruction, (uint32_t)pc);
    if (annotating)
        tally_last(tracer);
}

/* Runs before each instruction of a timed or profiled span. */
void on_timed_instruction(void *engine, uint64_t pc, uint32_t size, struct tracer *tracer)
{
    (void)size;
    time_instruction(engine, pc, tracer, false);
}

/* Runs before each instruction of an annotated span. */
void on_annotated_instruction(void *engine, uint64_t pc, uint32_t size, struct tracer *tracer)
{
    (void)size;
    time_instruction(engine, pc, tracer, true);
}

/* Each step is a bijection of the digest, so a single differing value always shows. */
static void record(struct tracer *tracer, enum event_kind kind, uint32_t pc, uint64_t value)
{
    uint64_t mixed = ((tracer->digest + pc) ^ value) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
    tracer->digest = mixed ^ mixed >> 29;
    if (tracer->log_used < tracer->log_capacity)
        tracer->log[tracer->log_used++] = (struct event){kind, pc, value};
}

/* Skipped arithmetic takes its one cycle all the same. Nothing else that is skipped does. */
static void record_skipped(struct tracer *tracer, uint64_t pc)
{
    for (const struct instruction *skipped; (skipped = next_skipped(tracer, pc));)
        if (skipped->event != NO_EVENT)
            record(tracer, skipped->event, tracer->last_pc, UINT64_MAX);
        else if (skipped->flow != PLAIN)
            record(tracer, BRANCH, tracer->last_pc, UINT64_MAX);
}

/* Runs before each instruction of a traced span. */
void on_traced_instruction(void *engine, uint64_t pc, uint32_t size, struct tracer *tracer)
{
    (void)size;
    const struct instruction *instruction = tracer->code[slot(tracer, pc)];
    if (!instruction || instruction->refused) {
        halt(tracer, engine, instruction ? REFUSED : UNDECODED);
        return;
    }
    bool may_stop = !tracer->shadowed && !instruction->shadow;
    if (may_stop && tracer->log && tracer->log_used + LOG_HEADROOM > tracer->log_capacity) {
        halt(tracer, engine, LOG_FULL);
        return;
    }
    record_skipped(tracer, pc);
    if (tracer->last_flow != PLAIN)
        record(tracer, BRANCH, tracer->last_pc, pc);
    if (instruction->event == ADDRESS) {
        uint64_t address = data_address(tracer, engine, instruction);
        require_alignment(tracer, engine, instruction, address);
        record(tracer, ADDRESS, (uint32_t)pc, address);
    } else if (instruction->event == DIVISION) {
        record(tracer, DIVISION, (uint32_t)pc, read_register(tracer, engine, instruction->first));
        record(tracer, DIVISION, (uint32_t)pc, read_register(tracer, engine, instruction->second));
    }
    remember(tracer, instruction, (uint32_t)pc);
}
