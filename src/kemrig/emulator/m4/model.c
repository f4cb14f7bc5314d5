/* A Cortex-M4 whose memory has no wait states, after section 3.3 of its reference manual. */
#include "../model.h"

enum pipe { ALU, MULTIPLIER, MEMORY, BRANCH }; /* Pipe in decode.py */
enum { PIPELINE_REFILL = 2 };

struct timing {
    uint8_t pipe, cycles;
    uint8_t overlaps;           /* a cycle less after a load that does not feed its address */
    uint8_t width;              /* of a single access, which may be unaligned */
    uint16_t address_registers; /* a bit for each */
    uint16_t padding;
    uint32_t loads; /* the bit of a single load's destination */
};

struct model {
    uint32_t just_loaded;
    uint32_t refill; /* owed by a taken branch */
};

size_t model_size(void)
{
    return sizeof(struct model);
}

void model_init(struct model *model, const int32_t *parameters)
{
    (void)model, (void)parameters;
}

void model_resume(struct model *model)
{
    *model = (struct model){0};
}

/* The bus splits an unaligned access into two, or into three for a word at an odd address. */
static uint32_t extra_transfers(uint32_t address, uint32_t width)
{
    if (width < 2 || address % width == 0)
        return 0;
    return width == 4 && address % 2 ? 2 : 1;
}

void model_execute(struct model *model, const struct timing *timing, uint32_t pc, uint32_t address,
                   uint64_t counters[COUNTERS])
{
    (void)pc;
    bool overlapped =
        timing->overlaps && model->just_loaded && !(model->just_loaded & timing->address_registers);
    uint32_t cycles = timing->cycles - overlapped + extra_transfers(address, timing->width);
    counters[CYCLES] += cycles + model->refill;
    counters[FIRST_PIPE + timing->pipe] += cycles;
    counters[FIRST_PIPE + BRANCH] += model->refill;
    counters[MULTIPLY] += timing->pipe == MULTIPLIER ? cycles : 0;
    *model = (struct model){.just_loaded = timing->loads};
}

void model_branch(struct model *model, enum flow flow, uint32_t pc, uint32_t next, uint32_t target)
{
    (void)flow, (void)pc;
    if (target != next)
        *model = (struct model){.refill = PIPELINE_REFILL};
}
