/* See stacks.h. */
#include "recorder/inject/arch/function.inc"

#include <sys/syscall.h>

    .text
FUNCTION stack_call
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    mov %rdx, %rsp
    mov %rdi, %rax
    mov %rsi, %rdi
    call *%rax
    leave
    .cfi_def_cfa rsp, 8
    .cfi_restore rbp
    ret
    .cfi_endproc
    .size stack_call, . - stack_call

/* No signal is let in before the stack pointer has moved. From then on, the frame's return address is on top. */
FUNCTION signal_frame_enter
    .cfi_startproc
    lea -8(%rdx), %rsp
    mov %r8, -8(%rsp)
    mov %rcx, -16(%rsp)
    mov %rdi, %r8
    mov %rsi, %r9
    mov $2, %edi /* SIG_SETMASK */
    lea -8(%rsp), %rsi
    xor %edx, %edx
    mov $8, %r10d
    mov $SYS_rt_sigprocmask, %eax
    syscall
    mov %r8, %rdi
    mov %r9, %rsi
    lea 8(%rsp), %rdx
    xor %eax, %eax
    jmp *-16(%rsp)
    .cfi_endproc
    .size signal_frame_enter, . - signal_frame_enter

/* Unwinders and debuggers know a signal's frame by these very instructions, if no function covers the byte before. */
    nop
FUNCTION signal_return
    movq $SYS_rt_sigreturn, %rax
    syscall

    .section .note.GNU-stack, "", @progbits
