/* From a process's journalled frames to calling contexts. */
#pragma once

#include "recorder/finisher/convert/resolver.h"
#include "recorder/finisher/journal/process.h"

/*
 * A journal_site of paradigm SAMPLING is a sample's stack. Its innermost frame has the interrupted instruction's
 * address, and it adds no node of its own.
 */
struct site {
    /* A sample's ends in the sampled function or loop. It is NULL if the stack has none of the program's frames. */
    const struct context *context;
    bool is_sample;
    /* The context starts at the root of a thread's or a fiber's stack. */
    bool is_whole;
    /* How many recorded calls are in progress further out on the stack, and have called back into the program. */
    uint32_t nesting;
    /* There may be more of them: the stack ends early, and they are apt to make such a call themselves. */
    bool may_be_nested;
    /* The innermost of them was made at this depth of `context`. */
    uint32_t outer_depth;
    /* The program's innermost frame; all zeros if the path has none. */
    struct named_frame caller;
    /* The symbol by which it called the OpenMP runtime, or NULL. */
    const char *entry;
};

/* Whether it stands for the outer frames of a stack that could not be unwound to its root. */
bool context_is_truncation(const struct context *context, struct definitions *definitions);

/* Must be called for all processes before any is resolved: a loop that holds a call of any of them is no node. */
void sites_note_calls(const struct process *process, struct resolver *resolver);
/* Appends each struct site, in the journal's order, and the depth of the context at each frame, as uint32_t. */
void sites_resolve(const struct process *process, struct resolver *resolver, struct definitions *definitions,
                   GArray *sites, GArray *frame_depths);
