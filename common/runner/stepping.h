/* Follows a call on x86-64 Linux through every instruction, those of shared libraries included. A
 * trap for each would cost microseconds, so the call runs as a copy that logs what it does. */
#ifndef KEMRIG_STEPPING_H
#define KEMRIG_STEPPING_H

#include "runner.h"

#if defined(__x86_64__) && defined(__linux__)
#define CAN_STEP

/* The start of the kernel's ucontext. divisions.py lists the registers in this order. */
enum { RDX = 12, RAX = 13, RCX = 14, RIP = 16, FLAGS = 17, NO_REGISTER = 18 };
struct context {
    uint64_t unused[5], registers[NO_REGISTER];
};

/* stepping_decode.c: as much of an instruction as it takes to copy it and find its operand. */
enum encoding { LEGACY, VEX, EVEX };
enum opcode_map { MAP_PLAIN, MAP_0F, MAP_0F38, MAP_0F3A };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };
struct instruction {
    const uint8_t *start, *end;
    const uint8_t *modrm;     /* or null */
    const uint8_t *immediate; /* where the operand's bytes end, even if none follows */
    enum encoding encoding;
    uint8_t map, opcode;
    uint8_t rex;        /* also from a VEX or EVEX prefix */
    uint8_t segment;    /* the prefix for FS or GS, or 0 */
    uint8_t vector_log; /* vectors have 16 << this many bytes */
    bool high_index;    /* a vector of indices is one of registers 16 to 31 */
    bool short_operand, short_address;
};
bool decode_instruction(struct instruction *instruction, const uint8_t *code);
bool is_rip_relative(const struct instruction *instruction);

/* stepping_copy.c. stepping.py lists the kinds in this order. */
enum event_kind {
    EVENT_JUMP,
    EVENT_CALL,
    EVENT_RETURN,
    EVENT_ADDRESS,
    EVENT_DIVISION,
    EVENT_LEFT, /* the operands of the watched comparison, which may differ between calls */
    EVENT_RIGHT,
};
enum { KIND_BITS = 3 };
struct event {
    uint64_t value;
    uint64_t site; /* the instruction's address, shifted left over the kind */
};

/* The copies reach this through GS, which costs them no register. They store each event through
 * RCX. To go to code that has no copy yet, they set `target` and jump to address 0. */
struct copy_state {
    uint64_t rax, rcx, target;
    struct event *next_event;
    uint64_t indices[8];
};
extern struct copy_state copy_state;

extern uintptr_t watched_comparison; /* the address of a CMP of 32 or 64 bits, if any */
extern uintptr_t watched_access; /* or of an access, whose base and index count as the operands */

struct block {
    uintptr_t by_jump, by_call; /* where other copies enter it, and where C does */
};
struct block copy_block(uintptr_t address); /* up to its first jump, call or return */

/* stepping.c */
_Noreturn void stepping_give_up(const char *reason, uintptr_t address);
#endif

#endif
