/* The registers and the memory of an interrupted thread, as the unwinder sees them. x86-64 only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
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
