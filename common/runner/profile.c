/* The call tree of a build whose functions report their entries and exits. Each hook reads the
 * counter once, and charges the time since the last reading to the function that was running. */
#include "runner.h"

#ifdef PROFILE_CALLS

enum { MOST_PATHS = 2048, EMPTY_CALLS = 256 };

static struct path {
    void *function;
    uint64_t time;
    uint32_t calls;
    uint16_t parent, first_child, next_sibling;
} paths[MOST_PATHS];

static uint16_t used, current;
static uint32_t unrecorded; /* the depth of calls that found no room, and count as their caller */
static uint64_t last_reading;
static bool recording;

static void charge(void)
{
    uint64_t now = hal_get_time();
    paths[current].time += now - last_reading;
    last_reading = now;
}

__attribute__((used, noinline)) void __cyg_profile_func_enter(void *function, void *caller)
{
    (void)caller;
    if (!recording)
        return;
    uint16_t *link = &paths[current].first_child;
    while (*link && paths[*link].function != function)
        link = &paths[*link].next_sibling;
    if (unrecorded || (!*link && used == MOST_PATHS)) {
        unrecorded++;
        return;
    }
    if (!*link) {
        paths[used] = (struct path){.function = function, .parent = current};
        *link = used++;
    }
    charge();
    current = *link;
    paths[current].calls++;
}

__attribute__((used, noinline)) void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function, (void)caller;
    if (!recording)
        return;
    if (unrecorded) {
        unrecorded--;
        return;
    }
    charge();
    current = paths[current].parent;
}

/* Makes the call twice, to warm up and then to keep. */
static void profile(const struct call *call)
{
    void *const *a = call->arguments;
    uint64_t absence = 0;
    int status = 0;
    for (int pass = 0; pass < 2; pass++) {
        paths[0] = (struct path){.calls = 1};
        used = 1;
        random_prepare();
        absence = hal_counter_absence();
        recording = true;
        last_reading = hal_get_time();
        status = call->function(a[0], a[1], a[2], a[3], a[4]);
        charge();
        recording = false;
    }
    bool counter_was_lost = hal_counter_absence() != absence;

    record_begin("profile");
    record_number("status", status);
    record_number("retaken", counter_was_lost);
    record_number("paths", used);
    record_number("anchor", (int64_t)(uintptr_t)command_profile); /* locates a moved image */
    record_end();
    for (int i = 0; i < used; i++) {
        const struct path *p = &paths[i];
        uint64_t fields[] = {p->parent, (uintptr_t)p->function, p->calls, p->time};
        record_begin("path");
        record_numbers("fields", fields, 4);
        record_end();
    }
}

/* profile SYMBOL COUNT INDEX... */
void command_profile(void)
{
    struct call call = read_call();
    profile(&call);
}

static int make_empty_calls(void *a, void *b, void *c, void *d, void *e)
{
    (void)c, (void)d, (void)e;
    for (int i = 0; i < EMPTY_CALLS; i++) {
        __cyg_profile_func_enter(a, b);
        __cyg_profile_func_exit(a, b);
    }
    return 0;
}

/* hooks: the profile of a loop of empty calls, in which all the time is the hooks' own. */
void command_hooks(void)
{
    profile(&(struct call){.function = make_empty_calls});
}

#endif
