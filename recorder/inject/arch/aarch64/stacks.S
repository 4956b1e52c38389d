/* See stacks.h. */
#include "recorder/inject/arch/aarch64/function.inc"

#include <sys/syscall.h>

    .text
    .balign 4
FUNCTION stack_call
    .cfi_startproc
    PACIASP
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    mov sp, x2
    mov x3, x0
    mov x0, x1
    blr x3
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    AUTIASP
    ret
    .cfi_endproc
    .size stack_call, . - stack_call

/* No signal is let in before the stack pointer has moved. The frame starts with the siginfo. */
FUNCTION signal_frame_enter
    .cfi_startproc
    BTI_C
    adr x30, .Lsignal_return
    sub sp, x1, 16
    .cfi_def_cfa_offset 16
    str x4, [sp]
    mov x9, x0
    mov x10, x2
    mov x16, x3
    mov x0, 2 /* SIG_SETMASK */
    mov x1, sp
    mov x2, 0
    mov x3, 8
    mov x8, SYS_rt_sigprocmask
    svc 0
    add sp, sp, 16
    .cfi_def_cfa_offset 0
    mov x0, x9
    mov x1, sp
    mov x2, x10
    br x16
    .cfi_endproc
    .size signal_frame_enter, . - signal_frame_enter

/* Unwinders and debuggers know a signal's frame by these very instructions, if no function covers the one before. */
    nop
FUNCTION signal_return
.Lsignal_return:
    mov x8, SYS_rt_sigreturn
    svc 0
