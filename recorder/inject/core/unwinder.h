/* The real unwinder, and the evidence by which a later call can tell that it has the same stack. x86-64 only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define UNWINDER_LIBRARY "libunwind.so.8"

enum { STACK_FRAMES_MAX = 256, STACK_WITNESSES_MAX = 4 * STACK_FRAMES_MAX };

/* A word of the stack on which the unwinder's result depends. */
struct stack_witness {
    const uintptr_t *slot;
    uintptr_t value;
};

/*
 * Frames and witnesses go from the innermost outwards. Given the wrapper's frame address and return address, each
 * witness is a live word of the stack provided that those before it hold, so they must be tested in order.
 */
struct stack {
    unsigned frame_count;
    unsigned witness_count;
    bool truncated;
    bool witnessed;                     /* the witnesses suffice to prove the frames */
    uintptr_t frames[STACK_FRAMES_MAX]; /* addresses within the call instructions */
    struct stack_witness witnesses[STACK_WITNESSES_MAX];
};

/*
 * The OpenMP runtime. A call path ends at its frame that runs the current task: what lies further out is the
 * scheduler's choice, and would make the paths of a recursive program countless.
 */
struct stack_boundary {
    uintptr_t start;
    uintptr_t size;
    uintptr_t (*find_exit_frame)(void); /* an address in that frame, or 0; it tells when the task made a tail call */
};

bool unwinder_load(void);
void unwinder_set_boundary(const struct stack_boundary *boundary);
/* Drops what the unwinder knows about modules. */
void unwinder_forget(void);
/* Where the unwind tables start the function at an address; the address itself if they do not cover it. */
uintptr_t unwinder_find_function(uintptr_t address);

/* Finds the callers of the function whose __builtin_frame_address(0) is `frame`. */
void stack_unwind(struct stack *stack, void *const *frame);
/* Takes the direct caller alone. */
void stack_take_caller(struct stack *stack, void *const *frame);
