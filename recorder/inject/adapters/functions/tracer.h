/* One thread's instrumented calls in progress. They are told apart by where their return addresses lie. */
#pragma once

#include "recorder/format/functions.h"
#include "recorder/inject/adapters/functions/function_table.h"
#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/site_cache.h"

enum { PATHS_MAX = 1 << 14 };

/* Where a call is made. An inlined function has the frame of its host. */
struct path {
    uintptr_t hook;           /* the return address of the entry hook */
    uintptr_t host;           /* the start of the code that holds it */
    uintptr_t slot;           /* where the frame keeps its return address */
    uintptr_t return_address; /* of the frame */
    uint32_t site;
    bool is_relative;
};

struct open_call {
    struct function *function;
    uint64_t start; /* on a clock that stands still while paths are learnt */
    struct path path;
};

struct tracer {
    uint32_t depth;
    uint32_t excess_depth; /* calls in progress past FUNCTION_DEPTH_MAX */
    bool was_too_deep;
    unsigned module_generation; /* for which the cache holds */
    uintptr_t root;             /* where the stack ended at the latest path that was learnt */
    uint64_t learning_ticks;
    /* Those of the innermost call, as checks of a cached path. */
    uintptr_t outer_hook;
    uintptr_t outer_slot;
    uint32_t path_count;
    struct open_call calls[FUNCTION_DEPTH_MAX];
    struct path paths[PATHS_MAX];
    struct site_cache cache; /* gives an index in `paths` */
    struct function_table functions;
};

/* Reads the setting. */
void throttle_load(void);
/* `frame` is the hook's __builtin_frame_address(0). Returns false for a call from a signal handler. */
bool tracer_enter(struct tracer *tracer, struct function *function, void *const *frame);
/* Leaves the function's innermost call, and those that a jump or an exception has left without a word. */
void tracer_leave(struct tracer *tracer, struct function *function, void *const *frame);
/* Leaves calls until `depth` are open. */
void tracer_leave_to(struct tracer *tracer, struct journal *journal, uint32_t depth);
