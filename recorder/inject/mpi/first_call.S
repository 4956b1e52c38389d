/*
 * A stub comes here with its slot in r11, while that is unresolved. The arguments pass through untouched, so no MPI
 * type is needed; MPI passes nothing in floating-point registers.
 */
    .text
    .globl mpi_first_call
    .hidden mpi_first_call
    .type mpi_first_call, @function
mpi_first_call:
    .cfi_startproc
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %r11, %rdi
    call mpi_slot_resolve
    mov %rax, %r11
    .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
    .cfi_endproc
    .size mpi_first_call, . - mpi_first_call

    .section .note.GNU-stack, "", @progbits
