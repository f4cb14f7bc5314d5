/* What the tracer asks of a pipeline model. */
#ifndef KEMRIG_EMULATOR_MODEL_H
#define KEMRIG_EMULATOR_MODEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How an instruction passes control on: Flow in instruction.py. */
enum flow { PLAIN, CONDITIONAL, JUMP, CALL, RETURN, INDIRECT_JUMP, INDIRECT_CALL };

/* Running totals. The busy cycles of each pipe follow FIRST_PIPE. */
enum { CYCLES, INSTRUCTIONS, MULTIPLY, FIRST_PIPE, COUNTERS = 16 };

/* What an instruction can wait for. WINDOW is room in a queue, the reorder buffer or a register
 * file. On an out-of-order core, the waits of different instructions overlap. */
enum wait { FRONT_END, WINDOW, OPERAND, PIPE, CACHE, WAITS };

/* An operand: FIRST_REGISTER plus the decoder's number for it, or EARLIER_STORE. */
enum { NOTHING_AWAITED, EARLIER_STORE, FIRST_REGISTER };

/* Each `struct model` begins with these. Python sets `awaited` to annotate. */
struct notes {
    int32_t *awaited;      /* if not null, an instruction that waits for an operand notes which */
    uint64_t waits[WAITS]; /* running totals, which are complete only then */
};

struct model;
struct timing; /* one instruction's cost, as the decoder packs it */

/* Python allocates this many zeroed bytes, then calls model_init. If the settings end with
 * addresses (Core.placement), it calls model_init again when they move. */
size_t model_size(void);
void model_init(struct model *model, const int32_t *settings);

/* Untraced code has run since the last instruction. */
void model_resume(struct model *model);

/* Times the next instruction. `address` is the lowest that it accesses, or for a division, the most
 * bits that its quotient can have. It is SKIPPED if an IT block passes over the instruction. */
enum { SKIPPED = INT32_MAX };
void model_execute(struct model *model, const struct timing *timing, uint32_t pc, uint32_t address,
                   uint64_t counters[COUNTERS]);

/* The instruction just timed was a branch at `pc`, before `next`, and went to `target`. */
void model_branch(struct model *model, enum flow flow, uint32_t pc, uint32_t next, uint32_t target);

#endif
