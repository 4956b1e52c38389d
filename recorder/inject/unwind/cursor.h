/* The registers of one frame while a stack is unwound, and the words of the stack on which they depend. */
#pragma once

#include "recorder/inject/arch/registers.h"

#include <stdbool.h>

enum { STACK_CHECKS_MAX = 768 };

/* A word of the stack on which the unwinder's result depends. */
struct stack_check {
    const uintptr_t *slot;
    uintptr_t value;
};

/* Each is a live word of the stack provided that those before it hold, so they must be tested in order. */
struct stack_checks {
    unsigned count;
    bool suffice; /* to prove the frames */
    struct stack_check items[STACK_CHECKS_MAX];
};

struct cursor {
    uintptr_t registers[REGISTER_COUNT]; /* for those in `saved`, the address of the value */
    uint32_t saved;                      /* a bit for each register; its value is read when it is first needed */
    uint32_t unproven;                   /* those that the checks do not determine */
    uintptr_t readable_page;             /* the latest that was found to be so */
    struct stack_checks *checks;         /* NULL if none are wanted */
};

/* Set where asking the kernel about an address would be taken for an error, as it is by Valgrind. */
extern bool memory_is_trusted;

/* These never fault, wherever wrong unwind tables may point. They may change errno. */
bool address_is_readable(uintptr_t address);
bool cursor_read(struct cursor *cursor, uintptr_t address, uintptr_t *value);

static inline bool cursor_read_register(struct cursor *cursor, unsigned number, uintptr_t *value)
{
    uint32_t bit = 1U << number;
    if (cursor->saved & bit && !cursor_read(cursor, cursor->registers[number], &cursor->registers[number]))
        return false;
    cursor->saved &= ~bit;
    if (cursor->checks && cursor->unproven & bit)
        cursor->checks->suffice = false;
    *value = cursor->registers[number];
    return true;
}

static inline void stack_checks_add(struct stack_checks *checks, const uintptr_t *slot)
{
    if (checks->count < STACK_CHECKS_MAX)
        checks->items[checks->count++] = (struct stack_check){slot, *slot};
    else
        checks->suffice = false;
}
