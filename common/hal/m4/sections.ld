/* Follows a board's own script, which names the regions. DATA ends 16 KiB short of
 * link_ram_end, which leaves the runner a stack. memory.c shares out all that the data leaves. */
ENTRY(on_reset)

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.*) } > FLASH
    .runner (NOLOAD) : { *(.bss.runner_array) } > RUNNER AT > RUNNER
    .data : ALIGN(16) { *(.data .data.*) } > DATA AT > FLASH
    .bss (NOLOAD) : { *(.bss .bss.* COMMON) } > DATA AT > DATA
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
}

link_data_image = LOADADDR(.data);
link_data_start = ADDR(.data);
link_data_end = ADDR(.data) + SIZEOF(.data);
link_bss_end = ADDR(.bss) + SIZEOF(.bss);
link_runner_start = ADDR(.runner);
link_runner_end = ADDR(.runner) + SIZEOF(.runner);
link_guard = ALIGN(link_bss_end, 1K);
link_stack_bottom = link_guard + 1K;
