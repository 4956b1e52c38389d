/* All that depends on the processor's architecture. x86_64/ and aarch64/ implement it, on any host. */
#pragma once

#include "recorder/finisher/binary/image.h"

enum flow {
    FLOW_NEXT,
    FLOW_CALL,
    FLOW_BRANCH, /* to the target, or on */
    FLOW_JUMP,
    FLOW_COMPUTED_JUMP,
    FLOW_RETURN,
    FLOW_STOP, /* a trap, a call that never returns, or bytes that are no instruction */
};

enum work {
    WORK_OTHER,
    WORK_NONE,             /* padding, and marks for the processor */
    WORK_EPILOGUE,         /* may take down the function's frame */
    WORK_RESULT_TEST,      /* compares the register of a call's result with zero */
    WORK_VECTOR,           /* uses vector or floating-point registers */
    WORK_FLOAT_COMPARISON, /* does so to decide a branch */
};

struct instruction {
    struct span span;
    uint64_t target;   /* of a call, branch or jump; 0 if it is computed */
    bool through_slot; /* the target is the address of a pointer to the code */
    uint8_t flow;
    uint8_t work;
};

struct machine {
    const struct image *image;
    /* Its size is at least 1, whatever is at the address. */
    struct instruction (*decode)(struct machine *machine, uint64_t address);
    /*
     * Appends the targets, as uint64_t, in the table that a computed jump uses, if that can be found. `instructions`
     * are the function's, by address.
     */
    void (*read_jump_table)(struct machine *machine, GArray *instructions, guint jump, GArray *targets);
    void (*free)(struct machine *machine);
};

/* These return NULL if the image's architecture is not known, to us or to the disassembler. */
struct machine *machine_new(const struct image *image);
struct machine *x86_machine_new(const struct image *image);
struct machine *aarch64_machine_new(const struct image *image);

static inline struct instruction machine_decode(struct machine *machine, uint64_t address)
{
    return machine->decode(machine, address);
}

static inline void machine_free(struct machine *machine)
{
    machine->free(machine);
}
