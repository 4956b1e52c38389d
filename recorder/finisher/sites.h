/* From a process's journalled frames to calling contexts. */
#pragma once

#include "recorder/finisher/naming/symbols.h"
#include "recorder/finisher/process.h"

struct site {
    const struct context *context;
    /* How many recorded calls are in progress further out on the stack, and have called back into the program. */
    uint32_t nesting;
    /* The innermost of them was made at this depth of `context`. */
    uint32_t outer_depth;
};

/* Returns the process's struct site, in the journal's order. */
GArray *sites_resolve(const struct process *process, struct symbols *symbols, struct definitions *definitions);

/* The context of a nested call: its own frames, beneath the call that it is nested in. */
const struct context *site_nest(const struct site *site, const struct context *outer, struct definitions *definitions);
