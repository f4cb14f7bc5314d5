/* What every Cortex-M4 runner has in place of an operating system. */
#ifndef KEMRIG_HAL_M4_RUNTIME_H
#define KEMRIG_HAL_M4_RUNTIME_H

int main(void);
_Noreturn void hal_give_up(const char *reason, int status);

#endif
