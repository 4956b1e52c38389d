/*
 * The call paths of instrumented functions. A path goes up only to the frame of the innermost open call, so that
 * neither the cost of a call nor the number of paths grows with the depth of a recursion.
 */
#pragma once

#include "recorder/inject/adapters/functions/tracer.h"
#include "recorder/inject/core/adapter.h"
#include "recorder/inject/loader/modules.h"

extern const struct region function_region;

static inline void tracer_note_outer(struct tracer *tracer, uint32_t depth)
{
    const struct path *outer = depth > 0 ? &tracer->calls[depth - 1].path : NULL;
    tracer->outer_hook = outer ? outer->hook : 0;
    tracer->outer_slot = outer ? outer->slot : 0;
}

/* Returns NULL if the path is not in the cache. */
static inline const struct path *path_find(struct tracer *tracer, void *const *frame)
{
    uint32_t index;
    tracer_note_outer(tracer, tracer->depth);
    return tracer->module_generation == atomic_load_explicit(&module_generation, memory_order_relaxed) &&
                   site_cache_find(&tracer->cache, &function_region, frame, &index)
               ? &tracer->paths[index]
               : NULL;
}

/* Unwinds, and leaves the calls that are no longer on the stack. Returns NULL within a signal handler. */
const struct path *path_learn(struct tracer *tracer, struct journal *journal, struct function *function,
                              void *const *frame);
