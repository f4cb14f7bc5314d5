/* The helpers of Arm's run-time ABI that compilers call for 64-bit arithmetic. A register shift by
 * 32 to 255 gives zero, and only the count's low byte matters, so the shifts need no branch. */
    .syntax unified
    .thumb

.macro function name
    .section .text.\name, "ax", %progbits
    .globl \name
    .type \name, %function
\name:
.endm

/* Shifts the pair by r2, from the word `from` towards the word `to`. */
.macro shift_pair shift, back, from, to
    \shift \to, \to, r2
    rsb r3, r2, #32
    \back r3, \from, r3
    orr \to, \to, r3
    sub r3, r2, #32
    \shift r3, \from, r3
    orr \to, \to, r3
    \shift \from, \from, r2
    bx lr
.endm

function __aeabi_llsl
    shift_pair lsl, lsr, r0, r1

function __aeabi_llsr
    shift_pair lsr, lsl, r1, r0

/* A negative value is complemented around a logical shift. */
function __aeabi_lasr
    push {r4, lr}
    asr r4, r1, #31
    eor r0, r0, r4
    eor r1, r1, r4
    bl __aeabi_llsr
    eor r0, r0, r4
    eor r1, r1, r4
    pop {r4, pc}

/* r1:r0 divided by r3:r2, a bit at a time, leaves the quotient and the remainder there.
 * It branches on its operands, so the constant-time check sees a division of secrets. */
function __aeabi_uldivmod
    push {r4-r7, lr}
    movs r4, #0
    movs r5, #0
    movs r6, #64
1:  adds r0, r0, r0
    adcs r1, r1, r1
    adcs r4, r4, r4
    adc r5, r5, r5
    subs r7, r4, r2
    sbcs r12, r5, r3
    bcc 2f
    mov r4, r7
    mov r5, r12
    adds r0, #1
2:  subs r6, #1
    bne 1b
    mov r2, r4
    mov r3, r5
    pop {r4-r7, pc}

    .section .note.GNU-stack, "", %progbits
