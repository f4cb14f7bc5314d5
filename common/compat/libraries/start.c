/* What happens once, before the runner reads its first command. */
#include <stdlib.h>

#include "glue.h"
#include "hal.h"

int OPENSSL_init_crypto(uint64_t options, const void *settings);

void kemrig_library_start(void)
{
#ifdef LIBRARY_WITHOUT_LIBC
    kemrig_library_start_runtime();
#endif
#ifdef LIBRARY_ON_LIBCRYPTO
    enum { NO_CONFIGURATION_FILE = 0x80 }; /* this runner has no files */
    OPENSSL_init_crypto(NO_CONFIGURATION_FILE, NULL);
#endif
#ifndef LIBRARY_BESIDE_SOURCES
    kemrig_library_prepare();
#endif
}

void kemrig_library_give_up(const char *reason)
{
    hal_send_str(reason);
    exit(1);
}
