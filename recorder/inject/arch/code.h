/* What the recorder must recognise in machine code, in relocations and in symbols. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The versions of glibc's two kinds of condition variable. versions.map has the second too. */
#define OLD_CONDITION_VERSION "GLIBC_2.2.5"
#define CONDITION_VERSION "GLIBC_2.3.2"

/* The two ways to call an imported function: `call rel32` to the PLT, and `call *rel32(%rip)` through the GOT. */
static inline bool call_names_callee(uintptr_t return_address)
{
    const uint8_t *end = (const uint8_t *)return_address;
    return end[-5] == 0xe8 || (end[-6] == 0xff && end[-5] == 0x15);
}

/* Whether a return address leads to the system call that ends a signal handler. */
static inline bool address_ends_handler(uintptr_t return_address)
{
    /* mov $15, %rax; syscall. It is read only as far as it matches, for the code may end anywhere. */
    static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
    size_t matched = 0;
    while (return_address && matched < sizeof sigreturn &&
           ((const uint8_t *)return_address)[matched] == sigreturn[matched])
        matched++;
    return matched == sizeof sigreturn;
}

/* Whether the loader stores a symbol's whole address for a relocation of this type. */
static inline bool relocation_stores_address(uint32_t type)
{
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
}
