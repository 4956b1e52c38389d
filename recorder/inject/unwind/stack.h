/* The unwinder of calls and samples. It takes no lock and no memory, and needs the room of the recorder's own stack. */
#pragma once

#include "recorder/inject/loader/modules.h"
#include "recorder/inject/unwind/cursor.h"

enum { STACK_FRAMES_MAX = 256 };

struct stack_frame {
    uintptr_t address;     /* within the call instruction, or of the interrupted one */
    uintptr_t function;    /* where the unwind tables start it; the address itself if they do not cover it */
    struct module *module; /* NULL for generated code */
    uintptr_t exit_slot;   /* its last word, where x86-64 keeps the return address; 0 if that is not known */
    uintptr_t python_code; /* of a Python function, whose `address` is the line, and `function` a hash; or 0 */
    unsigned check_count;  /* how many prove the stack up to and including that return address */
    bool is_interrupted;   /* by a signal */
    bool is_body;          /* it is not on the stack: the function that a call to the OpenMP runtime passes */
    bool is_gpu_call;      /* it stands for a function of a GPU's runtime with all that this calls */
};

enum stack_end {
    STACK_COMPLETE,
    STACK_TRUNCATED,
    /*
     * At the OpenMP runtime's frame that runs the current region or task. What lies further out is the scheduler's
     * choice, and would make the paths of a recursive program countless.
     */
    STACK_AT_OPENMP,
};

/* From the innermost frame outwards. */
struct stack {
    unsigned frame_count;
    enum stack_end end;
    struct stack_frame frames[STACK_FRAMES_MAX + 1]; /* with room for a body */
    struct stack_checks checks;                      /* given the wrapper's frame address and return address */
};

/*
 * Declares the runtime that reports through OMPT. `find_exit_frame` gives an address in its frame that runs the
 * current task, or 0; that tells when the task has made a tail call.
 */
void stack_set_ompt_runtime(const struct module *runtime, uintptr_t (*find_exit_frame)(void));

/* Finds the callers of the function whose __builtin_frame_address(0) is `frame`. */
void stack_unwind_call(struct stack *stack, void *const *frame);
/* Finds the frames of a thread that a signal has interrupted. They have no checks. */
void stack_unwind_context(struct stack *stack, const ucontext_t *context);
/* Makes a stack of one frame, which needs no check. */
void stack_set_frame(struct stack *stack, uintptr_t address);
struct stack_frame stack_frame_at(uintptr_t address);
/* The index of the innermost frame that a signal has interrupted; the number of frames if there is none. */
unsigned stack_find_interruption(const struct stack *stack, unsigned from);
