/* Begins a function that only the recorder can see. */
    .macro FUNCTION name
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .endm
