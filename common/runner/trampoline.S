/* int kemrig_trampoline(struct watched_call *): see calls.c. The structure holds the function at 0,
 * five arguments at 8, the new stack's top at 48 and the registers at 56. The 16 bytes above that
 * top hold the structure's address and the old stack pointer during the call. */
#ifdef __APPLE__
#define kemrig_trampoline _kemrig_trampoline
#else
    .type kemrig_trampoline, %function
#endif
    .text
    .globl kemrig_trampoline
    .p2align 2

#if defined(__aarch64__)
.macro saved_registers pair, single, base
    \pair x19, x20, [\base, #56]
    \pair x21, x22, [\base, #72]
    \pair x23, x24, [\base, #88]
    \pair x25, x26, [\base, #104]
    \pair x27, x28, [\base, #120]
    \single x29, [\base, #136]
    \pair d8, d9, [\base, #144]
    \pair d10, d11, [\base, #160]
    \pair d12, d13, [\base, #176]
    \pair d14, d15, [\base, #192]
.endm

kemrig_trampoline:
    sub sp, sp, #208
    str x30, [sp]
    saved_registers stp, str, sp
    mov x9, sp
    ldr x10, [x0, #48]
    stp x0, x9, [x10]
    mov sp, x10
    saved_registers ldp, ldr, x0
    ldp x3, x4, [x0, #32]
    ldp x1, x2, [x0, #16]
    ldp x9, x0, [x0]
    blr x9
    ldp x10, x9, [sp]
    saved_registers stp, str, x10
    mov sp, x9
    saved_registers ldp, ldr, sp
    ldr x30, [sp]
    add sp, sp, #208
    ret

#elif defined(__x86_64__)
/* Swapping twice both sets and restores the registers, and leaves the callee's in the structure. */
.macro swap_registers
    xchg %rbx, 56(%r10)
    xchg %rbp, 64(%r10)
    xchg %r12, 72(%r10)
    xchg %r13, 80(%r10)
    xchg %r14, 88(%r10)
    xchg %r15, 96(%r10)
.endm

kemrig_trampoline:
    mov %rdi, %r10
    mov 48(%r10), %rax
    mov %r10, (%rax)
    mov %rsp, 8(%rax)
    mov %rax, %rsp
    swap_registers
    mov 8(%r10), %rdi
    mov 16(%r10), %rsi
    mov 24(%r10), %rdx
    mov 32(%r10), %rcx
    mov 40(%r10), %r8
    call *(%r10)
    mov (%rsp), %r10
    swap_registers
    mov 8(%rsp), %rsp
    ret

#elif defined(__thumb__)
/* With 4-byte pointers, the arguments are at 4, the top at 24 and the registers at 28. The fifth
 * argument goes on the new stack, below the structure's address and the old stack pointer. */
    .syntax unified
    .thumb_func
kemrig_trampoline:
    push {r3-r11, lr}
    vpush {s16-s31}
    ldrd r1, r2, [r0, #20]
    str r1, [r2]
    str r0, [r2, #4]
    str sp, [r2, #8]
    mov sp, r2
    add r1, r0, #28
    ldm r1!, {r4-r11}
    vldm r1, {s16-s31}
    ldr r12, [r0], #4
    ldm r0, {r0-r3}
    blx r12
    ldrd r1, r2, [sp, #4]
    adds r1, #28
    stm r1!, {r4-r11}
    vstm r1, {s16-s31}
    mov sp, r2
    vpop {s16-s31}
    pop {r3-r11, pc}
#endif

#ifndef __APPLE__
    .size kemrig_trampoline, . - kemrig_trampoline
    .section .note.GNU-stack, "", %progbits
#endif
