/* kemrig_capture: see residue.c. kemrig_captured holds the function, a word, then the registers. */
#ifdef __APPLE__
#define kemrig_capture _kemrig_capture
#define kemrig_captured _kemrig_captured
#else
    .type kemrig_capture, %function
#endif
    .text
    .globl kemrig_capture
    .p2align 2

#if defined(__aarch64__)
/* The call overwrites x30, so that is the one register with nothing to show. */
.macro address_in_x30
#ifdef __APPLE__
    adrp x30, kemrig_captured@PAGE
    add x30, x30, kemrig_captured@PAGEOFF
#else
    adrp x30, kemrig_captured
    add x30, x30, :lo12:kemrig_captured
#endif
.endm

kemrig_capture:
    stp x29, x30, [sp, #-16]!
    address_in_x30
    ldr x30, [x30]
    blr x30
    address_in_x30
    add x30, x30, #16
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18
    str x\i, [x30], #8
.endr
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    str q\i, [x30], #16
.endr
    ldp x29, x30, [sp], #16
    ret

#elif defined(__x86_64__)
kemrig_capture:
    push %rbx
    lea kemrig_captured(%rip), %rbx
    call *(%rbx)
    add $16, %rbx
.irp name, rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11
    mov %\name, (%rbx)
    add $8, %rbx
.endr
    /* Eight masks follow, then 64 bytes for each vector register, however wide it is. */
    cmpq $32, kemrig_captured+8(%rip)
    ja 2f
    je 1f
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    movdqu %xmm\i, 64+64*\i(%rbx)
.endr
    jmp 3f
1:
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovdqu %ymm\i, 64+64*\i(%rbx)
.endr
    jmp 3f
2:
.irp i, 0,1,2,3,4,5,6,7
    kmovq %k\i, 8*\i(%rbx)
.endr
.irp i, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vmovdqu64 %zmm\i, 64+64*\i(%rbx)
.endr
3:
    pop %rbx
    ret

#elif defined(__thumb__)
    .syntax unified
    .thumb_func
kemrig_capture:
    push {r4, lr}
    ldr r4, =kemrig_captured
    ldr r12, [r4], #8
    blx r12
    mrs lr, APSR
    stm r4!, {r0-r3, r12, lr}
    vstm r4, {s0-s15}
    pop {r4, pc}
    .ltorg
#endif

#ifndef __APPLE__
    .size kemrig_capture, . - kemrig_capture
    .section .note.GNU-stack, "", %progbits
#endif
