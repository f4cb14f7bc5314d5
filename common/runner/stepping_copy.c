/* Copies x86-64 code a block at a time, adding an event for each jump, memory address and operand
 * of a division. What is added changes no flag, and puts back RAX and RCX, which it borrows. The
 * stack holds the original return addresses. */
#include "stepping.h"

#ifdef CAN_STEP
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct copy_state copy_state;
uintptr_t watched_comparison, watched_access;

enum { AX, CX, DX, SP = 4, SI = 6, DI = 7 }; /* as instructions number them */
enum { GS = 0x65, STORE = 0x89, LOAD = 0x8b, LEA = 0x8d, LOAD_BYTE = 0x0fb6, LOAD_WORD = 0x0fb7 };

/* Room for copies, near enough to their originals to keep operands that are relative to RIP. */
enum { ARENA_BYTES = 64 << 20, NEAR = 1 << 30, MOST_ARENAS = 16, LONGEST_COPY = 1024 };
static struct arena {
    uint8_t *start, *next;
} arenas[MOST_ARENAS];
static uint8_t *out;

/* By the low 16 bits of an address, a chain of the blocks that might be its copy. */
static uintptr_t *chains;

static bool is_near(const uint8_t *start, uintptr_t address)
{
    return (uintptr_t)start - address + NEAR < 2u * NEAR;
}

static uint8_t *map_near(uintptr_t address)
{
    for (intptr_t distance = -NEAR + ARENA_BYTES; distance < NEAR; distance += ARENA_BYTES) {
        void *hint = (void *)((address + (uintptr_t)distance) & -(uintptr_t)ARENA_BYTES);
        uint8_t *start = mmap(hint, ARENA_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start == MAP_FAILED)
            break;
        if (is_near(start, address))
            return start;
        syscall(SYS_munmap, start, ARENA_BYTES);
    }
    stepping_give_up("the system gives no memory that is both writable and executable", address);
}

static struct arena *arena_for(uintptr_t address)
{
    for (struct arena *arena = arenas; arena < arenas + MOST_ARENAS; arena++) {
        if (!arena->start)
            arena->start = arena->next = map_near(address);
        if (is_near(arena->start, address))
            return arena;
    }
    stepping_give_up("the code is too scattered", address);
}

static void emit_bytes(const void *bytes, size_t length)
{
    memcpy(out, bytes, length);
    out += length;
}

#define EMIT(...) emit_bytes((uint8_t[]){__VA_ARGS__}, sizeof(uint8_t[]){__VA_ARGS__})

static void emit_constant(int reg, uint64_t value)
{
    EMIT(0x48, 0xb8 + reg);
    emit_bytes(&value, sizeof value);
}

/* The operand %gs:offset, for a field of copy_state. */
static void emit_field(int reg, const void *field)
{
    int32_t offset = (int32_t)((uintptr_t)field - (uintptr_t)&copy_state);
    EMIT((reg & 7) << 3 | 4, 0x25);
    emit_bytes(&offset, sizeof offset);
}

static void emit_move(int opcode, int reg, const void *field)
{
    EMIT(GS, 0x48, opcode);
    emit_field(reg, field);
}

static void emit_both(int opcode)
{
    emit_move(opcode, AX, &copy_state.rax);
    emit_move(opcode, CX, &copy_state.rcx);
}

/* Points a copied displacement at what the original meant. `tail` bytes follow it. */
static void relocate(const struct instruction *in, size_t tail)
{
    int32_t displacement;
    memcpy(&displacement, in->modrm + 1, sizeof displacement);
    int64_t moved = displacement + (int64_t)((uintptr_t)in->end - (uintptr_t)out);
    if (moved != (int32_t)moved)
        stepping_give_up("an operand is too far away", (uintptr_t)in->start);
    memcpy(out - tail - sizeof displacement, &moved, sizeof displacement);
}

/* `opcode operand, %rax`, with the instruction's own operand. EVEX scales a one-byte displacement
 * and this does not, which moves the address by the same amount whatever the secret. */
static void emit_on_operand(const struct instruction *in, int opcode, int wide)
{
    if (in->segment && opcode != LEA)
        EMIT(in->segment);
    if (in->short_address)
        EMIT(0x67);
    if (in->rex || wide) /* without REX, a byte register may be AH */
        EMIT(0x40 | wide | (in->rex & (REX_X | REX_B)));
    if (opcode > 0xff)
        EMIT(opcode >> 8);
    EMIT(opcode & 0xff, *in->modrm & 0xc7);
    emit_bytes(in->modrm + 1, (size_t)(in->immediate - in->modrm - 1));
    if (is_rip_relative(in))
        relocate(in, 0);
}

/* Logs RAX, and spoils it and RCX. */
static void emit_event(const struct instruction *in, enum event_kind kind)
{
    emit_move(LOAD, CX, &copy_state.next_event);
    EMIT(0x48, 0x89, 0x01); /* mov %rax, (%rcx) */
    emit_constant(AX, (uintptr_t)in->start << KIND_BITS | kind);
    EMIT(0x48, 0x89, 0x41, 8);                    /* mov %rax, 8(%rcx) */
    EMIT(0x48, 0x8d, 0x49, sizeof(struct event)); /* lea 16(%rcx), %rcx */
    emit_move(STORE, CX, &copy_state.next_event);
}

static void log_operand(const struct instruction *in, int opcode, int wide, enum event_kind kind)
{
    emit_both(STORE);
    emit_on_operand(in, opcode, wide);
    emit_event(in, kind);
    emit_both(LOAD);
}

/* Logs a register as the instruction's own operand would be. */
static void log_register(const struct instruction *in, int reg, int opcode, int wide,
                         enum event_kind kind)
{
    const uint8_t modrm[] = {(uint8_t)(0xc0 | (reg & 7))};
    struct instruction same = {.start = in->start, .modrm = modrm, .immediate = modrm + 1};
    same.rex = reg < 8 ? 0 : REX_B;
    log_operand(&same, opcode, wide, kind);
}

static void log_division(const struct instruction *in)
{
    int wide = in->rex & REX_W;
    if (in->opcode == 0xf6) {
        log_operand(in, LOAD_BYTE, 0, EVENT_DIVISION);
        log_register(in, AX, LOAD_WORD, 0, EVENT_DIVISION);
        return;
    }
    int load = in->short_operand && !wide ? LOAD_WORD : LOAD;
    log_operand(in, load, wide, EVENT_DIVISION);
    log_register(in, AX, load, wide, EVENT_DIVISION);
    log_register(in, DX, load, wide, EVENT_DIVISION);
}

/* These three are for an operand with a SIB byte. */
static bool has_base(const struct instruction *in)
{
    return *in->modrm >> 6 != 0 || (in->modrm[1] & 7) != 5;
}

static int base_of(const struct instruction *in)
{
    return (in->modrm[1] & 7) | (in->rex & REX_B ? 8 : 0);
}

static int index_of(const struct instruction *in)
{
    return (in->modrm[1] >> 3 & 7) | (in->rex & REX_X ? 8 : 0);
}

/* A gather or a scatter: its base, and every lane of its vector of indices. */
static void log_lanes(const struct instruction *in)
{
    int index = index_of(in);
    if (has_base(in))
        log_register(in, base_of(in), LOAD, REX_W, EVENT_ADDRESS);

    int low = index < 8 ? 0x80 : 0; /* then vmovdqu index, %gs:indices */
    if (in->encoding == EVEX)
        EMIT(GS, 0x62, low | (in->high_index ? 0x61 : 0x71), 0x7e, in->vector_log << 5 | 8, 0x7f);
    else
        EMIT(GS, 0xc5, low | 0x7a | in->vector_log << 2, 0x7f);
    emit_field(index, copy_state.indices);

    bool half_used = in->rex & REX_W && in->opcode % 2 == 0; /* narrow indices, wide elements */
    emit_both(STORE);
    for (int i = 0; i < (half_used ? 1 : 2) << in->vector_log; i++) {
        emit_move(LOAD, AX, &copy_state.indices[i]);
        emit_event(in, EVENT_ADDRESS);
    }
    emit_both(LOAD);
}

static bool is_plain(const struct instruction *in, int first, int last)
{
    return in->map == MAP_PLAIN && first <= in->opcode && in->opcode <= last;
}

static int group_member(const struct instruction *in)
{
    return *in->modrm >> 3 & 7;
}

static bool has_lanes(const struct instruction *in)
{
    int four = in->opcode & 0xfc;
    return in->map == MAP_0F38 && in->encoding != LEGACY && (four == 0x90 || four == 0xa0);
}

/* A fixed place in the program or the frame needs no event, and LEA and NOP touch no memory. */
static bool has_varying_address(const struct instruction *in)
{
    if (!in->modrm || *in->modrm >> 6 == 3 || is_rip_relative(in) || is_plain(in, LEA, LEA))
        return false;
    if (in->map == MAP_0F && 0x19 <= in->opcode && in->opcode <= 0x1f)
        return false;
    return (*in->modrm & 7) != SP || in->modrm[1] != 0x24 || in->rex & (REX_X | REX_B);
}

static bool has_base_and_index(const struct instruction *in)
{
    bool has_sib = has_varying_address(in) && (*in->modrm & 7) == SP;
    return has_sib && !has_lanes(in) && has_base(in) && index_of(in) != SP;
}

static void log_operands(const struct instruction *in)
{
    if (has_lanes(in))
        log_lanes(in);
    else if (has_varying_address(in))
        log_operand(in, LEA, REX_W, EVENT_ADDRESS);
    if (is_plain(in, 0xf6, 0xf7) && group_member(in) >= 6)
        log_division(in);
    if ((uintptr_t)in->start == watched_comparison && is_plain(in, 0x39, 0x3b)) {
        int other = group_member(in) | (in->rex & REX_R ? 8 : 0);
        log_operand(in, LOAD, in->rex & REX_W, EVENT_LEFT);
        log_register(in, other, LOAD, in->rex & REX_W, EVENT_RIGHT);
    }
    if ((uintptr_t)in->start == watched_access && has_base_and_index(in)) {
        log_register(in, base_of(in), LOAD, REX_W, EVENT_LEFT);
        log_register(in, index_of(in), LOAD, REX_W, EVENT_RIGHT);
    }
}

/* MOVS, CMPS, STOS, LODS and SCAS. Where their pointers stop shows how long they ran. */
static void log_string_pointers(const struct instruction *in)
{
    if (is_plain(in, 0xa4, 0xa7) || is_plain(in, 0xac, 0xad))
        log_register(in, SI, LOAD, REX_W, EVENT_ADDRESS);
    if (is_plain(in, 0xa4, 0xa7) || is_plain(in, 0xaa, 0xab) || is_plain(in, 0xae, 0xaf))
        log_register(in, DI, LOAD, REX_W, EVENT_ADDRESS);
}

static uintptr_t relative_target(const struct instruction *in)
{
    int32_t distance = (int8_t)*in->immediate;
    if (in->end - in->immediate == sizeof distance)
        memcpy(&distance, in->immediate, sizeof distance);
    return (uintptr_t)in->end + (uintptr_t)(intptr_t)distance;
}

/* If the instruction passes control on, this copies it, as far as having the target in RAX. */
static bool emit_target(const struct instruction *in, enum event_kind *kind)
{
    bool is_far_condition = in->map == MAP_0F && in->encoding == LEGACY && in->opcode >> 4 == 8;
    bool is_condition = is_far_condition || is_plain(in, 0x70, 0x7f) || is_plain(in, 0xe0, 0xe3);
    bool is_indirect = is_plain(in, 0xff, 0xff) && (group_member(in) == 2 || group_member(in) == 4);
    bool is_return = is_plain(in, 0xc3, 0xc3);
    if (!is_condition && !is_indirect && !is_return && !is_plain(in, 0xe8, 0xeb))
        return false;

    emit_move(STORE, AX, &copy_state.rax);
    if (is_return)
        EMIT(0x58); /* pop %rax */
    else if (is_indirect)
        emit_on_operand(in, LOAD, REX_W);
    else
        emit_constant(AX, relative_target(in));
    if (is_condition) {
        if (in->short_address)
            EMIT(0x67);
        EMIT(is_far_condition ? in->opcode - 0x10 : in->opcode, 10); /* over the next constant */
        emit_constant(AX, (uintptr_t)in->end);
    }
    bool is_call = is_indirect ? group_member(in) == 2 : is_plain(in, 0xe8, 0xe8);
    *kind = is_call ? EVENT_CALL : is_return ? EVENT_RETURN : EVENT_JUMP;
    return true;
}

static void emit_departure(const struct instruction *in, enum event_kind kind)
{
    emit_move(STORE, CX, &copy_state.rcx);
    emit_move(STORE, AX, &copy_state.target);
    emit_event(in, kind);
    if (kind == EVENT_CALL) {
        emit_constant(AX, (uintptr_t)in->end);
        EMIT(0x50); /* push %rax */
    }
    emit_move(LOAD, CX, &copy_state.target);
    EMIT(0x0f, 0xb7, 0xc9); /* movzwl %cx, %ecx */
    emit_constant(AX, (uintptr_t)chains);
    EMIT(0xff, 0x24, 0xc8); /* jmp *(%rax,%rcx,8) */
}

/* Goes on along the chain unless the target is this block's original. */
static void emit_arrival(uintptr_t address, uintptr_t next_in_chain)
{
    emit_move(LOAD, CX, &copy_state.target);
    emit_constant(AX, -address);
    EMIT(0x48, 0x8d, 0x0c, 0x01); /* lea (%rcx,%rax), %rcx */
    EMIT(0xe3, 12);               /* jrcxz, over the next two */
    emit_constant(AX, next_in_chain);
    EMIT(0xff, 0xe0); /* jmp *%rax */
    emit_both(LOAD);
}

/* Returns whether the block goes on. */
static bool copy_instruction(const struct instruction *in)
{
    enum event_kind kind;
    log_operands(in);
    if (emit_target(in, &kind)) {
        emit_departure(in, kind);
        return false;
    }
    emit_bytes(in->start, (size_t)(in->end - in->start));
    if (is_rip_relative(in))
        relocate(in, (size_t)(in->end - in->immediate));
    log_string_pointers(in);
    return true;
}

struct block copy_block(uintptr_t address)
{
    if (!chains)
        chains = mmap(NULL, sizeof *chains << 16, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct arena *arena = arena_for(address);
    struct block block = {.by_jump = (uintptr_t)(out = arena->next)};
    emit_arrival(address, chains[address & 0xffff]);
    chains[address & 0xffff] = block.by_jump;
    block.by_call = (uintptr_t)out;

    struct instruction in = {.end = (const uint8_t *)address};
    do {
        if (out > arena->start + ARENA_BYTES - LONGEST_COPY)
            stepping_give_up("there is too much code", address);
        if (!decode_instruction(&in, in.end))
            stepping_give_up("an instruction is unknown", (uintptr_t)in.start);
    } while (copy_instruction(&in));
    arena->next = out;
    return block;
}
#endif
