/* Makes a call meet the dynamic linker as a process's first call does. The runner has long since
 * used memcpy and memset itself, so it puts the table of such functions back as it was at the
 * start. */
#include <string.h>

#include "runner.h"

enum { RESERVED_SLOTS = 3 };
static volatile uintptr_t *slots; /* volatile, so that copying them calls nothing */
static size_t slot_count;
static bool asked;

#ifdef __GLIBC__
#include <elf.h>

enum { MOST_SLOTS = 1024 };
extern Elf64_Dyn _DYNAMIC[] __attribute__((weak)); /* null in a static program */

static void find_lazy_slots(void)
{
    size_t count = 0;
    for (const Elf64_Dyn *entry = _DYNAMIC; entry && entry->d_tag != DT_NULL; entry++) {
        Elf64_Xword value = entry->d_un.d_val;
        if (entry->d_tag == DT_BIND_NOW || (entry->d_tag == DT_FLAGS && value & DF_BIND_NOW))
            return;
        if (entry->d_tag == DT_PLTGOT) /* glibc has made it an address */
            slots = (uintptr_t *)value + RESERVED_SLOTS;
        if (entry->d_tag == DT_PLTRELSZ)
            count = value / sizeof(Elf64_Rela);
    }
    slot_count = count;
}
#else
enum { MOST_SLOTS = 1 };

static void find_lazy_slots(void)
{
}
#endif

static uintptr_t unbound[MOST_SLOTS];

void remember_unbound_calls(void)
{
    find_lazy_slots();
    for (size_t i = 0; i < slot_count && i < MOST_SLOTS; i++)
        unbound[i] = slots[i];
}

/* unbind: applies to the next watched call. It does nothing in a build without lazy binding. */
void command_unbind(void)
{
    if (slot_count > MOST_SLOTS)
        wire_refuse("the program calls too many functions of shared libraries");
    asked = true;
}

void unbind_if_asked(void)
{
    for (size_t i = 0; asked && i < slot_count; i++)
        slots[i] = unbound[i];
    asked = false;
}
