/* No run is shorter than the computation of some threads, divided by the CPUs that those may use. */
#pragma once

#include "analyzer/model/placement.h"

struct core_floor {
    struct placement placement;
    struct stretch phase;
    /* By location and node: the time on the CPU. NULL if there are CPUs enough for all threads. */
    patan_time **work;
};

struct scenarios;
struct runner;
struct span;

struct core_floor core_floor_new(const struct trace *trace, const struct span *own);
void core_floor_free(struct core_floor *floor, const struct span *own);

/* Sets the most that each lane can gain, from the runners of a replay. All workers call it together. */
void core_floor_limit(const struct scenarios *scenarios, const struct runner *runners, patan_time *most_gains);
