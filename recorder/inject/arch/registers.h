/* The processor's registers, as unwind tables and signal frames have them. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <ucontext.h>

/* The smallest page. The system's may be any multiple of it. */
enum { PAGE_BYTES = 4096 };

#ifdef __x86_64__
/* By DWARF's numbers. Once a frame is unwound, REGISTER_RETURN has the address to which it returns. */
enum { REGISTER_FRAME_POINTER = 6, REGISTER_SP = 7, REGISTER_RETURN = 16, REGISTER_COUNT = 17 };
/* Whether a call leaves the return address in that register, where a function may keep it. */
enum { HAS_LINK_REGISTER = false };
/* Whether these are the registers of a journal's samples, which --data needs. */
enum { SAMPLES_HAVE_REGISTERS = true };

/* Returns the address of the interrupted instruction. */
static inline uintptr_t registers_load(uintptr_t registers[REGISTER_COUNT], const ucontext_t *context)
{
    static const uint8_t places[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                   REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                   REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        registers[i] = context->uc_mcontext.gregs[places[i]];
    return registers[REGISTER_RETURN];
}

/* Loads those that unwinding needs, as they are in the calling function, and returns the present address. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static inline __attribute__((always_inline)) uintptr_t registers_load_here(uintptr_t registers[REGISTER_COUNT])
{
    __asm__ volatile("movq %%rbx, 3*8(%0); movq %%rbp, 6*8(%0); movq %%rsp, 7*8(%0); movq %%r12, 12*8(%0);"
                     "movq %%r13, 13*8(%0); movq %%r14, 14*8(%0); movq %%r15, 15*8(%0);"
                     "leaq 0(%%rip), %%rax; movq %%rax, 16*8(%0)"
                     :
                     : "D"(registers)
                     : "rax", "memory");
    return registers[REGISTER_RETURN];
}

static inline uintptr_t thread_pointer_read(void)
{
    uintptr_t pointer;
    __asm__("movq %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* Removes the signature that pointer authentication may have put in its upper bits. */
static inline uintptr_t return_address_strip(uintptr_t address)
{
    return address;
}

/* For a register that unwind tables read but never restore. Returns false if it is not known. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static inline bool register_read_constant(uint64_t number, uintptr_t *value)
{
    (void)number, (void)value;
    return false;
}

/* The context of a signal whose handler has returned with this stack pointer. */
static inline const ucontext_t *signal_context_at(uintptr_t sp)
{
    return (const ucontext_t *)sp;
}
#else
enum { REGISTER_FRAME_POINTER = 29, REGISTER_RETURN = 30, REGISTER_SP = 31, REGISTER_COUNT = 32 };
enum { HAS_LINK_REGISTER = true };
enum { SAMPLES_HAVE_REGISTERS = false };

static inline uintptr_t registers_load(uintptr_t registers[REGISTER_COUNT], const ucontext_t *context)
{
    for (unsigned i = 0; i < REGISTER_SP; i++)
        registers[i] = context->uc_mcontext.regs[i];
    registers[REGISTER_SP] = context->uc_mcontext.sp;
    return context->uc_mcontext.pc;
}

/* Using x30 makes the calling function save its return address first. */
static inline __attribute__((always_inline)) uintptr_t registers_load_here(uintptr_t registers[REGISTER_COUNT])
{
    __asm__ volatile("stp x19, x20, [%0, 19*8]; stp x21, x22, [%0, 21*8]; stp x23, x24, [%0, 23*8];"
                     "stp x25, x26, [%0, 25*8]; stp x27, x28, [%0, 27*8]; mov x30, sp; str x30, [%0, 31*8];"
                     "adr x30, .; stp x29, x30, [%0, 29*8]"
                     :
                     : "r"(registers)
                     : "x30", "memory");
    return registers[REGISTER_RETURN];
}

static inline uintptr_t thread_pointer_read(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

/* xpaclri is a hint, which a processor without pointer authentication passes over. */
static inline uintptr_t return_address_strip(uintptr_t address)
{
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link));
    return link;
}

/* A frame that holds SVE registers has a size in terms of their length in words, which `cntd` gives. */
static inline bool register_read_constant(uint64_t number, uintptr_t *value)
{
    enum { REGISTER_VECTOR_WORDS = 46, HAS_SVE = 1 << 22 };
    if (number != REGISTER_VECTOR_WORDS || !(getauxval(AT_HWCAP) & HAS_SVE))
        return false;
    register uintptr_t words __asm__("x0");
    __asm__ volatile(".inst 0x04e0e3e0" : "=r"(words));
    *value = words;
    return true;
}

static inline const ucontext_t *signal_context_at(uintptr_t sp)
{
    return (const ucontext_t *)(sp + sizeof(siginfo_t));
}
#endif

/* A function with a frame pointer has its caller's frame pointer and its return address there. */
static inline uintptr_t frame_return_address(void *const *frame)
{
    return return_address_strip((uintptr_t)frame[1]);
}
