/* The registers and the memory of an interrupted thread, as the unwinder sees them. x86-64 only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/user.h>
#include <ucontext.h>

/* By DWARF's numbers. */
enum { REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT = 17 };

struct machine {
    uintptr_t registers[REGISTER_COUNT];
    uintptr_t readable_page; /* the latest that was found to be so */
};

void machine_load(struct machine *machine, const ucontext_t *context);
/* Never faults, wherever wrong unwind tables may point. It may change errno. */
bool machine_read(struct machine *machine, uintptr_t address, uintptr_t *value);
uintptr_t machine_thread_pointer(void);

/* Loads the registers that unwinding needs, as they are in the calling function. */
static inline __attribute__((always_inline)) void machine_load_here(struct machine *machine)
{
    *machine = (struct machine){0};
    __asm__ volatile("movq %%rbx, 3*8(%0); movq %%rbp, 6*8(%0); movq %%rsp, 7*8(%0); movq %%r12, 12*8(%0);"
                     "movq %%r13, 13*8(%0); movq %%r14, 14*8(%0); movq %%r15, 15*8(%0);"
                     "leaq 0(%%rip), %%rax; movq %%rax, 16*8(%0)"
                     :
                     : "D"(machine->registers)
                     : "rax", "memory");
    /* The present frame's page needs no asking. */
    machine->readable_page = machine->registers[REGISTER_SP] / PAGE_SIZE;
}
