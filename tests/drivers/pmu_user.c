/* Runs in the arm64 guest, and uses its PMU as other software on a board might. Its name decides:
 *   /ccr   a login shell that opens PMCCNTR_EL0 to the session, as pqax's module does to everyone
 *   /busy  a login shell under more events than there are counters, so that they take turns
 *   /hog   takes every counter until its input ends */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LONG_AND_USER_READABLE = 3, MORE_THAN_THE_PMU_HAS = 9, BEYOND_THE_SHELLS_FDS = 100 };

static void open_cycles(struct perf_event_attr attributes, int pid, int cpu, int count)
{
    attributes.size = sizeof attributes;
    attributes.exclude_kernel = 1;
    while (count-- > 0) {
        int event = (int)syscall(SYS_perf_event_open, &attributes, pid, cpu, -1, 0);
        if (event < 0 || fcntl(event, F_DUPFD, BEYOND_THE_SHELLS_FDS) < 0 || close(event) != 0) {
            perror("perf_event_open");
            exit(1);
        }
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    if (strstr(argv[0], "hog")) {
        open_cycles((struct perf_event_attr){.pinned = 1}, -1, 0, MORE_THAN_THE_PMU_HAS);
        puts("holding");
        fflush(stdout);
        return getchar() != EOF;
    }
    struct perf_event_attr inherited = {.inherit = 1};
    if (strstr(argv[0], "ccr"))
        inherited.config1 = LONG_AND_USER_READABLE;
    open_cycles(inherited, 0, -1, inherited.config1 ? 1 : MORE_THAN_THE_PMU_HAS);
    argv[0] = "sh";
    return execv("/bin/sh", argv);
}
