/* Follows a board's own script, which names the regions. The buffers get what is left of DATA. */
ENTRY(on_reset)

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.*) } > FLASH
    .data : ALIGN(16) { *(.data .data.*) } > DATA AT > FLASH
    .bss (NOLOAD) : { *(.bss .bss.* COMMON) . = ALIGN(64); } > DATA AT > DATA
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}

link_data_image = LOADADDR(.data);
link_data_start = ADDR(.data);
link_data_end = ADDR(.data) + SIZEOF(.data);
link_bss_end = ADDR(.bss) + SIZEOF(.bss);
link_buffers_end = ORIGIN(DATA) + LENGTH(DATA);
link_stack_bottom = ORIGIN(STACK);
link_stack_top = ORIGIN(STACK) + LENGTH(STACK);
