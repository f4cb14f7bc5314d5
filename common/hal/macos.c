/* Apple's fixed cycle counter, through the private kperf framework, which only root may use. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "port.h"

enum { FIXED_COUNTERS = 1, MOST_COUNTERS = 32 };
#ifdef __aarch64__
enum { CYCLE_COUNTER = 0 };
#else
enum { CYCLE_COUNTER = 1 };
#endif

static int (*get_thread_counters)(uint32_t thread, uint32_t count, uint64_t *values);

/* macOS has no affinity. The highest quality of service steers to the performance cores. */
int hal_pin(unsigned core)
{
    (void)core;
    return pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
}

int hal_open_pmu(void)
{
    void *kperf = dlopen("/System/Library/PrivateFrameworks/kperf.framework/kperf", RTLD_LAZY);
    if (!kperf)
        return ENOENT;
    int (*set_counting)(uint32_t) = dlsym(kperf, "kpc_set_counting");
    int (*set_thread_counting)(uint32_t) = dlsym(kperf, "kpc_set_thread_counting");
    get_thread_counters = dlsym(kperf, "kpc_get_thread_counters");
    if (!set_counting || !set_thread_counting || !get_thread_counters)
        return ENOENT;
    return set_counting(FIXED_COUNTERS) || set_thread_counting(FIXED_COUNTERS) ? EPERM : 0;
}

uint64_t hal_read_pmu(void)
{
    uint64_t values[MOST_COUNTERS];
    if (get_thread_counters(0, MOST_COUNTERS, values) != 0) {
        hal_send_str("kperf can no longer be read");
        hal_exit(1);
    }
    return values[CYCLE_COUNTER];
}

uint64_t hal_counter_absence(void)
{
    return 0;
}
