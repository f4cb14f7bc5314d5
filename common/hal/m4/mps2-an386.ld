/* One SSRAM stands in for flash. The other two hold the stack and the data. */
MEMORY
{
    FLASH : ORIGIN = 0x00000000, LENGTH = 4096K
    STACK : ORIGIN = 0x20000000, LENGTH = 512K
    DATA : ORIGIN = 0x20080000, LENGTH = 3584K
}
