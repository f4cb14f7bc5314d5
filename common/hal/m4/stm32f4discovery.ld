/* As in pqm4, all that is timed lies in SRAM1: SRAM2 is slower, and the core-coupled memory faster.
 * The latter holds the runner's own large arrays. */
MEMORY
{
    FLASH : ORIGIN = 0x08000000, LENGTH = 1024K
    DATA : ORIGIN = 0x20000000, LENGTH = 96K
    RUNNER : ORIGIN = 0x10000000, LENGTH = 64K
}
link_ram_end = 0x20000000 + 112K;
