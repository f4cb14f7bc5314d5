/* The AES modes for AArch64 without AES instructions. The keystream makes 2,048 bytes at least. */
#define AES_STREAM_LEAST 512
#include "aes_modes_streamed.h"
