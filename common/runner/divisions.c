/* Watches the integer divisions of an x86-64 Linux build, whose operands memcheck ignores. kemrig
 * finds them by disassembly. Each gets a breakpoint, which digests its operands and steps over it.
 */
#include "stepping.h"

#ifdef CAN_STEP
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_SITES = 4096, CODE_PAGE = 4096, BREAKPOINT = 0xcc, TRAP_FLAG = 0x100 };
/* A trap costs microseconds, and reference code can divide millions of times in one call. */
enum { MOST_TRAPS_AT_A_SITE = 16384 };

static struct site {
    volatile uint8_t *code;
    uint8_t first_byte;
    unsigned traps;
    uint64_t width, in_memory, base, index, scale, displacement; /* of the divisor */
} sites[MOST_SITES], *stepping;
static uint64_t digests[MOST_SITES];
static size_t site_count;

static uint64_t register_value(const struct context *context, uint64_t number)
{
    return number < NO_REGISTER ? context->registers[number] : 0;
}

static void digest_operands(const struct site *site, const struct context *context)
{
    uint64_t divisor = register_value(context, site->base) + site->displacement +
                       register_value(context, site->index) * site->scale;
    if (site->in_memory)
        memcpy(&divisor, (const void *)divisor, site->width);
    uint64_t low = context->registers[RAX];
    uint64_t high = site->width == 1 ? low >> 8 : context->registers[RDX];
    const uint64_t operands[] = {low, high, divisor};

    uint64_t *digest = &digests[site - sites];
    for (int i = 0; i < 3; i++) {
        uint64_t value = operands[i] & UINT64_MAX >> (64 - 8 * site->width);
        uint64_t mixed = ((*digest + 1) ^ value) * 0x9e3779b97f4a7c15;
        *digest = mixed ^ mixed >> 32;
    }
}

static void on_trap(int number, siginfo_t *details, void *interrupted)
{
    struct context *context = interrupted;
    (void)number, (void)details;
    context->registers[FLAGS] ^= TRAP_FLAG;
    if (stepping) {
        if (++stepping->traps < MOST_TRAPS_AT_A_SITE)
            *stepping->code = BREAKPOINT;
        stepping = NULL;
        return;
    }
    uint64_t address = --context->registers[RIP];
    for (stepping = sites; (uintptr_t)stepping->code != address; stepping++)
        if (stepping == &sites[site_count - 1])
            wire_refuse("a trap that is not at a division");
    digest_operands(stepping, context);
    *stepping->code = stepping->first_byte;
}

static void catch_traps(void)
{
    const struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    if (sigaction(SIGTRAP, &action, NULL) != 0)
        wire_refuse("cannot catch breakpoints");
}

/* division OFFSET WIDTH IN_MEMORY BASE INDEX SCALE DISPLACEMENT, with OFFSET from the origin. */
void command_division(void)
{
    if (site_count == MOST_SITES)
        wire_refuse("too many divisions");
    struct site *site = &sites[site_count++];
    uintptr_t address = (uintptr_t)kemrig_origin + wire_number();
    uint64_t *fields[] = {&site->width, &site->in_memory, &site->base,
                          &site->index, &site->scale,     &site->displacement};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        *fields[i] = wire_number();

    catch_traps();
    if (mprotect((void *)(address & -CODE_PAGE), CODE_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC))
        wire_refuse("cannot set breakpoints");
    site->code = (uint8_t *)address;
    site->first_byte = *site->code;
    *site->code = BREAKPOINT;
}

/* divisions: reports a digest for each, and starts them afresh. */
void command_divisions(void)
{
    record_begin("divisions");
    record_bytes("hex", (uint8_t *)digests, site_count * sizeof *digests);
    record_end();
    memset(digests, 0, sizeof digests);
    for (struct site *site = sites; site < sites + site_count; site++) {
        site->traps = 0;
        *site->code = BREAKPOINT;
    }
}
#else
void command_division(void)
{
    wire_refuse("only x86-64 Linux has breakpoints on divisions");
}

void command_divisions(void)
{
    command_division();
}
#endif
