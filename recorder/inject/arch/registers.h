/* The processor's registers, as unwind tables and signal frames have them. */
#pragma once

#include <stdint.h>
#include <ucontext.h>

/* By DWARF's numbers. */
enum { REGISTER_FRAME_POINTER = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT = 17 };

/* The smallest page. */
enum { PAGE_BYTES = 4096 };

static inline void registers_load(uintptr_t registers[REGISTER_COUNT], const ucontext_t *context)
{
    static const uint8_t places[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                   REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                   REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        registers[i] = context->uc_mcontext.gregs[places[i]];
}

/* Loads those that unwinding needs, as they are in the calling function. */
// NOLINTNEXTLINE(readability-non-const-parameter)
static inline __attribute__((always_inline)) void registers_load_here(uintptr_t registers[REGISTER_COUNT])
{
    __asm__ volatile("movq %%rbx, 3*8(%0); movq %%rbp, 6*8(%0); movq %%rsp, 7*8(%0); movq %%r12, 12*8(%0);"
                     "movq %%r13, 13*8(%0); movq %%r14, 14*8(%0); movq %%r15, 15*8(%0);"
                     "leaq 0(%%rip), %%rax; movq %%rax, 16*8(%0)"
                     :
                     : "D"(registers)
                     : "rax", "memory");
}

static inline uintptr_t thread_pointer_read(void)
{
    uintptr_t pointer;
    __asm__("movq %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* A function with a frame pointer has its caller's frame pointer and its return address there. */
static inline uintptr_t frame_caller_sp(void *const *frame)
{
    return (uintptr_t)(frame + 2);
}

/* An integer or a pointer that a wrapper only passes on. */
typedef uintptr_t word;

/*
 * A call's arguments from the seventh on. A wrapper that declared more than its caller has passed would own that part
 * of the caller's frame, and might write to it.
 */
static inline const word *frame_more_arguments(void *const *frame)
{
    return (const word *)frame_caller_sp(frame);
}
