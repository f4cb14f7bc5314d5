/* As in pqm4, the three SRAMs are one block. So the data starts in SRAM1, which loads faster, and
 * the buffers and the stack start in SRAM3. The runner's own large arrays lie above them. */
MEMORY
{
    FLASH : ORIGIN = 0x08000000, LENGTH = 2048K
    DATA : ORIGIN = 0x20000000, LENGTH = 604K
    RUNNER : ORIGIN = 0x20000000 + 620K, LENGTH = 20K
}
link_ram_end = ORIGIN(RUNNER);
