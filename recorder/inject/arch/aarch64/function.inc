#include "recorder/inject/arch/function.inc"

/* These are hints, which a processor without branch protection passes over, and which any assembler takes. */
#define BTI_C hint 34
#define PACIASP hint 25; .cfi_window_save
#define AUTIASP hint 29; .cfi_window_save

/* The linker gives a library branch protection only if each of its objects has this note. */
    .pushsection .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5 /* the sizes of the name and the contents; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND; its size; BTI and PAC */
    .popsection

    .pushsection .note.GNU-stack, "", @progbits
    .popsection
