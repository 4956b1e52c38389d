/* Which threads may run on which CPUs of which node. Threads whose CPUs are not known are left out. */
#pragma once

#include "analyzer/model/cpu_set.h"
#include "analyzer/model/trace.h"

/* The threads of a node that may use the very same CPUs. */
struct binding {
    const struct cpu_set *cpus;
    ARRAY(uint32_t) locations;
};

struct host {
    const char *name;
    const struct process_limits *limits; /* Of its first process. */
    ARRAY(struct binding) bindings;
    struct cpu_set cpus; /* Of all those. */
    uint32_t thread_count;
    patan_time cpu_time;
    double cpu_limit; /* How many CPUs' worth of time its threads may use together; 0 without a limit. */
};

struct placement {
    ARRAY(struct host) hosts;
    GPtrArray *cpu_sets;
};

/* From the locations' facts, and so the same on all workers. */
struct placement placement_find(const struct trace *trace);
void placement_free(struct placement *placement);
