/* AES-128, AES-192 and AES-256 in ECB and counter modes, with AES-NI. */
#include "avx2/aes_instructions.h"

#include "aes_modes_hardware.h"
