/* AES-128, AES-192 and AES-256 in ECB and counter modes, with Armv8's AES instructions. */
#include "armv8/aes_instructions.h"

#include "aes_modes_hardware.h"
