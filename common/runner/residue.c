/* What the checks need in order to see past an operation's clean-up. */
#include "runner.h"

bool kemrig_wipes_stack = true; /* kem_guard.h consults it */

/* wipe 0|1: whether our variants' operations end by wiping their stack. */
void command_wipe(void)
{
    kemrig_wipes_stack = wire_number() != 0;
}
