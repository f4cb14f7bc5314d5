/* The hardware abstraction that pqm4 and pqax programs use. The runner provides it. */
#ifndef KEMRIG_HAL_H
#define KEMRIG_HAL_H

#include <stddef.h>
#include <stdint.h>

enum clock_mode { CLOCK_FAST, CLOCK_BENCHMARK };

void hal_setup(enum clock_mode mode);
/* Logs one line, which kemrig shows if the job fails. */
void hal_send_str(const char *line);
/* Reads the counter that the job chose. */
uint64_t hal_get_time(void);
size_t hal_get_stack_size(void);

#endif
