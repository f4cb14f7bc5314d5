/* What happens once, before the runner reads its first command. */
#include <stdlib.h>

#include "glue.h"
#include "hal.h"

void kemrig_library_start(void)
{
#ifdef LIBRARY_WITHOUT_LIBC
    kemrig_library_start_runtime();
#endif
    kemrig_library_prepare();
}

void kemrig_library_give_up(const char *reason)
{
    hal_send_str(reason);
    exit(1);
}
