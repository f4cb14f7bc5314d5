#include "runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "hal/port.h"

void hal_send_str(const char *line)
{
    hal_write(line, strlen(line));
    hal_write("\n", 1);
}

void hal_give_up(const char *reason, int status)
{
    hal_send_str(reason);
    hal_exit(status);
}

int hal_pin(unsigned core)
{
    return core == 0 ? 0 : EINVAL;
}

uint64_t hal_counter_absence(void)
{
    return 0;
}

/* For other people's code, which may give up in these ways. */

void abort(void)
{
    hal_give_up("abort() was called", 134);
}

/* newlib's assert() */
_Noreturn void __assert_func(const char *file, int line, const char *function, const char *failed)
{
    (void)file, (void)line, (void)function;
    hal_send_str("an assertion failed:");
    hal_give_up(failed, 134);
}

void exit(int status)
{
    hal_give_up("exit() was called", status);
}
