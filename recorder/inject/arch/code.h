/* What the recorder must recognise in machine code, in relocations and in symbols. */
#pragma once

#include "recorder/inject/arch/registers.h"

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__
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

/* For code without unwind tables: whether it is an entry of the PLT. Here the linker gives those tables. */
static inline bool address_is_in_plt(uintptr_t address)
{
    (void)address;
    return false;
}
#else
/* There has only ever been one kind. */
#define OLD_CONDITION_VERSION "GLIBC_2.17"
#define CONDITION_VERSION "GLIBC_2.17"

/* `bl` to the PLT; or `blr` of a register that was loaded from the GOT, by `adrp` and `ldr`, just before. */
static inline bool call_names_callee(uintptr_t return_address)
{
    enum { DISTANCE_MAX = 12, REGISTER_MASK = 0x1f };
    const uint32_t *call = (const uint32_t *)return_address - 1;
    if ((*call & 0xfffffc1f) != 0xd63f0000)
        return (*call & 0xfc000000) == 0x94000000;
    const uint32_t *load = call - 1;
    while (call - load < DISTANCE_MAX && (*load & REGISTER_MASK) != (*call >> 5 & REGISTER_MASK))
        load--;
    const uint32_t *page = load - 1;
    while (load - page < DISTANCE_MAX && (*page & REGISTER_MASK) != (*load >> 5 & REGISTER_MASK))
        page--;
    return (*load & 0xffc00000) == 0xf9400000 && (*page & 0x9f000000) == 0x90000000;
}

/* mov x8, 139; svc 0 */
static inline bool address_ends_handler(uintptr_t return_address)
{
    const uint32_t *code = (const uint32_t *)return_address_strip(return_address);
    return code && code[0] == 0xd2801168 && code[1] == 0xd4000001;
}

static inline bool relocation_stores_address(uint32_t type)
{
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
}

/* An entry ends in `br x17`. Nothing is read beyond the address's page. */
static inline bool address_is_in_plt(uintptr_t address)
{
    enum { ENTRY_SIZE_MAX = 24 };
    for (uintptr_t next = address; next < address + ENTRY_SIZE_MAX && next / PAGE_BYTES == address / PAGE_BYTES;
         next += sizeof(uint32_t))
        if (*(const uint32_t *)next == 0xd61f0220)
            return true;
    return false;
}
#endif
