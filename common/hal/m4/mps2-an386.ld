/* One SSRAM stands in for flash. The other two are the RAM. */
MEMORY
{
    FLASH : ORIGIN = 0x00000000, LENGTH = 4096K
    DATA : ORIGIN = 0x20000000, LENGTH = 4060K
    RUNNER : ORIGIN = 0x20000000 + 4076K, LENGTH = 20K
}
link_ram_end = ORIGIN(RUNNER);
