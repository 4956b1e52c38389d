/* The engine's side of patan/pattern.h: one module at work on one location, or on one call path of the cube. */
#pragma once

#include "analyzer/catalog/catalog.h"
#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"
#include "analyzer/replay/sum_table.h"

/* In front of what a module gave to patan_share, which is padded so that the next is aligned too. */
struct shared_data {
    uint64_t size;
    uint32_t location, module;
};

static inline size_t shared_data_padded(size_t size)
{
    return size + -size % sizeof(struct shared_data);
}

struct module_run {
    patan_context context; /* First, so that the module's pointer leads back here. */
    const struct module *module;
    const struct catalog *catalog;
    const struct trace *trace;
    struct outbox *detections;              /* During the replay and the merge. */
    byte_array *shared;                     /* During the replay. */
    struct sum_table *profile;              /* In the profile callback: the call path's values by location. */
    struct sum_table *added;                /* Likewise: what was added to them, without the sums upwards. */
    const int64_t *totals, *compute_totals; /* Likewise: by metric. */
    GError *error;                          /* The module's first misuse of the interface. */
};

void module_run_init(struct module_run *run, const struct module *module, const struct catalog *catalog,
                     const struct trace *trace, uint32_t location);
