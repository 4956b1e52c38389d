#include "recorder/inject/arch/aarch64/function.inc"
#include "recorder/inject/arch/stubs.h"

    .text
    .balign STUB_SIZE
FUNCTION redirect_stubs
    .cfi_startproc
    .set offset, 0
    .rept STUB_COUNT
    BTI_C
    adrp x16, redirects + offset
    add x16, x16, :lo12:redirects + offset
    b .Lfind_target
    .set offset, offset + REDIRECT_SIZE
    .endr
.Lfind_target:
    /* Another thread may just have set the target, and what the target needs before that. */
    ldar x17, [x16]
.Lenter_target:
    fmov d0, x16
    mov x9, sp
    fmov d1, x9
    br x17
    .cfi_endproc
    .size redirect_stubs, . - redirect_stubs

FUNCTION redirect_run_prelude
    .cfi_startproc
    PACIASP
    stp x29, x30, [sp, -96]!
    .cfi_def_cfa_offset 96
    .cfi_offset x29, -96
    .cfi_offset x30, -88
    mov x29, sp
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    stp x8, x16, [sp, 80]
    mov x0, x16
    mov x1, x29
    ldr x17, [x16, 8]
    blr x17
    mov x17, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    ldp x8, x16, [sp, 80]
    ldp x29, x30, [sp], 96
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    AUTIASP
    b .Lenter_target
    .cfi_endproc
    .size redirect_run_prelude, . - redirect_run_prelude
