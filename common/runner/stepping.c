/* Compares the events of calls. Each runs in a child process, so that all start from the same heap,
 * stack, static data and bound symbols, and only their inputs can set them apart. */
#include "stepping.h"

#ifdef CAN_STEP
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { CHUNK_EVENTS = 1 << 15, MOST_CHUNKS = 1 << 16, MOST_FRAMES = 256 };
enum { SET_GS = 0x1001, GUARD_BYTES = 4096, HANDLER_STACK_BYTES = 1 << 17 };

/* Shared with the children. Of the first call it has each chunk's digest, and the last chunk. */
static struct {
    uint64_t digests[MOST_CHUNKS];
    struct event last_chunk[CHUNK_EVENTS];
    struct result {
        const char *ending;
        uint64_t chunks, site;
        struct {
            uint64_t operands, gaps; /* digests of the left side, and of left minus right */
            uint64_t equal, unequal; /* counts */
        } comparison;
        size_t depth;
        uint64_t callers[MOST_FRAMES]; /* outermost first */
    } result;
} *shared;

static bool is_first;
static uint64_t chunk_limit;
static struct event *chunk; /* a guard page follows it */

static _Noreturn void end_child(const char *ending)
{
    shared->result.ending = ending;
    _exit(0);
}

void stepping_give_up(const char *reason, uintptr_t address)
{
    shared->result.site = address << KIND_BITS;
    end_child(reason);
}

static enum event_kind kind_of(uint64_t site)
{
    return site % (1 << KIND_BITS);
}

static uint64_t mix(uint64_t digest, uint64_t value)
{
    uint64_t product = ((digest + 1) ^ value) * 0x9e3779b97f4a7c15;
    return product ^ product >> 32;
}

static void note_operand(const struct event *event)
{
    static uint32_t left;
    struct result *result = &shared->result;
    if (kind_of(event->site) == EVENT_LEFT) {
        left = (uint32_t)event->value;
        return;
    }
    uint32_t gap = left - (uint32_t)event->value;
    result->comparison.operands = mix(result->comparison.operands, left);
    result->comparison.gaps = mix(result->comparison.gaps, gap);
    result->comparison.equal += gap == 0;
    result->comparison.unequal += gap != 0;
}

static uint64_t digest_of(size_t count)
{
    uint64_t digest = count;
    for (size_t i = 0; i < count; i++) {
        if (kind_of(chunk[i].site) < EVENT_LEFT)
            digest = mix(digest, chunk[i].value);
        else
            note_operand(&chunk[i]);
    }
    return digest;
}

static void follow_calls(size_t count)
{
    struct result *result = &shared->result;
    for (size_t i = 0; i < count; i++) {
        enum event_kind kind = kind_of(chunk[i].site);
        if (kind == EVENT_CALL && result->depth++ < MOST_FRAMES)
            result->callers[result->depth - 1] = chunk[i].site >> KIND_BITS;
        if (kind == EVENT_RETURN && result->depth > 0)
            result->depth--;
    }
}

/* The site is right only if the first call stopped at this chunk. */
static _Noreturn void end_at_difference(size_t count)
{
    size_t same = 0;
    while (same + 1 < count && chunk[same].value == shared->last_chunk[same].value)
        same++;
    follow_calls(same);
    shared->result.site = chunk[same].site;
    end_child("differs");
}

static void take_chunk(size_t count, bool is_last)
{
    uint64_t digest = digest_of(count), *expected = &shared->digests[shared->result.chunks++];
    bool at_limit = shared->result.chunks == chunk_limit;
    if (is_first)
        *expected = digest;
    if (digest != *expected)
        end_at_difference(count);
    if (is_last || at_limit) {
        if (is_first)
            memcpy(shared->last_chunk, chunk, count * sizeof *chunk);
        end_child(is_last ? "returned" : "limit");
    }
    follow_calls(count);
}

/* Never runs: the copies ask for it, which ends the child. */
static void finished(void)
{
    __builtin_trap();
}

static void call_and_finish(const struct call *call)
{
    void (*volatile finish)(void) = finished;
    void *const *a = call->arguments;
    call->function(a[0], a[1], a[2], a[3], a[4]);
    finish();
}

/* The copies fault when they need a block, and when the chunk is full. */
static void on_fault(int number, siginfo_t *details, void *interrupted)
{
    uint64_t *registers = ((struct context *)interrupted)->registers;
    (void)number;
    if (registers[RIP] == 0) {
        if (copy_state.target == (uintptr_t)finished)
            take_chunk((size_t)(copy_state.next_event - chunk), true);
        registers[RIP] = copy_block(copy_state.target).by_jump;
    } else if (details->si_addr == chunk + CHUNK_EVENTS) {
        take_chunk(CHUNK_EVENTS, false);
        registers[RCX] = (uintptr_t)chunk;
    } else {
        _exit(1);
    }
}

static void *map(size_t length, int sharing)
{
    void *memory = mmap(NULL, length, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        wire_refuse("no memory for stepping");
    return memory;
}

static _Noreturn void run_child(const struct call *call)
{
    const stack_t stack = {.ss_sp = map(HANDLER_STACK_BYTES, MAP_PRIVATE),
                           .ss_size = HANDLER_STACK_BYTES};
    const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    copy_state.next_event = chunk = map(CHUNK_EVENTS * sizeof *chunk + GUARD_BYTES, MAP_PRIVATE);
    if (mprotect(chunk + CHUNK_EVENTS, GUARD_BYTES, PROT_NONE) || sigaltstack(&stack, NULL) ||
        sigaction(SIGSEGV, &action, NULL) || syscall(SYS_arch_prctl, SET_GS, &copy_state))
        end_child("the system does not let it catch faults or set GS");
    random_prepare();
    ((void (*)(const struct call *))copy_block((uintptr_t)call_and_finish).by_call)(call);
    _exit(1);
}

/* step first|again CHUNKS COMPARISON ACCESS SYMBOL COUNT INDEX...: follows a call for at most so
 * many chunks, and with `again` compares it with the first. COMPARISON and ACCESS are the offsets
 * from the origin of instructions to watch, or 0. The call leaves nothing behind, not even its
 * outputs. */
void command_step(void)
{
    char word[WORD_LIMIT];
    wire_word(word);
    is_first = strcmp(word, "first") == 0;
    chunk_limit = wire_number();
    if (chunk_limit == 0 || chunk_limit > MOST_CHUNKS)
        wire_refuse("cannot step that many chunks");
    watched_comparison = (uintptr_t)kemrig_origin + wire_number();
    watched_access = (uintptr_t)kemrig_origin + wire_number();
    struct call call = read_call();
    if (!shared)
        shared = map(sizeof *shared, MAP_SHARED);
    struct result *result = &shared->result;
    *result = (struct result){.ending = "it crashed, blocked signals or started a thread"};

    long child = syscall(SYS_fork); /* a static runner has no fork() */
    if (child == 0)
        run_child(&call);
    if (child < 0 || syscall(SYS_wait4, child, NULL, 0L, NULL) != child)
        wire_refuse("cannot start a process for stepping");

    record_begin("step");
    record_text("ending", result->ending);
    record_number("chunks", (int64_t)result->chunks);
    record_number("kind", kind_of(result->site));
    record_number("address", (int64_t)(result->site >> KIND_BITS));
    record_numbers("callers", result->callers, result->depth <= MOST_FRAMES ? result->depth : 0);
    record_number("operands", (int64_t)(result->comparison.operands >> 1));
    record_number("gaps", (int64_t)(result->comparison.gaps >> 1));
    record_number("both_ways", result->comparison.equal && result->comparison.unequal);
    record_end();
}
#else
void command_step(void)
{
    wire_refuse("only x86-64 Linux can step a call");
}
#endif
