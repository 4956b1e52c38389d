#include "recorder/inject/arch/function.inc"
#include "recorder/inject/arch/stubs.h"

    .text
    .balign STUB_SIZE
FUNCTION redirect_stubs
    .cfi_startproc
    .set offset, 0
    .rept STUB_COUNT
    lea redirects + offset(%rip), %r11
    movq %r11, %xmm0
    jmp *(%r11)
    .balign STUB_SIZE
    .set offset, offset + REDIRECT_SIZE
    .endr
    .cfi_endproc
    .size redirect_stubs, . - redirect_stubs

FUNCTION redirect_run_prelude
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r11
    push %\register
    .endr
    mov %r11, %rdi
    mov %rbp, %rsi
    call *8(%r11)
    mov %rax, %r10
    .irp register, r11, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .endr
    pop %rbp
    .cfi_def_cfa rsp, 8
    .cfi_restore rbp
    movq %r11, %xmm0
    jmp *%r10
    .cfi_endproc
    .size redirect_run_prelude, . - redirect_run_prelude

    .section .note.GNU-stack, "", @progbits
