/* The stack is SRAM1, and the data is in the core-coupled memory. */
MEMORY
{
    FLASH : ORIGIN = 0x08000000, LENGTH = 1024K
    STACK : ORIGIN = 0x20000000, LENGTH = 112K
    DATA : ORIGIN = 0x10000000, LENGTH = 64K
}
