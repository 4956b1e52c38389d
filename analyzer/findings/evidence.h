/* What the diagnosis is made from, and the measure that it holds everything against. */
#pragma once

#include "analyzer/blame/blame.h"
#include "analyzer/cube/cube.h"

struct evidence {
    const struct trace *trace;
    const struct catalog *catalog;
    const struct cube *cube;
    const struct blame *blame;
};

/* The run without its start-up and shutdown, which would drown a short one. Waiting in MPI_Finalize belongs to it. */
struct working_phase {
    patan_time begin, end; /* From the first leave of MPI_Init to the last enter of MPI_Finalize. */
    bool *is_outside;      /* By call path: MPI_Init, MPI_Finalize, and the program before and after them. */
    int64_t *totals;       /* By metric. */
    uint32_t threads;
};

void working_phase_find(struct working_phase *phase, const struct evidence *evidence);
void working_phase_free(struct working_phase *phase);

/* A metric's sum at a call path, as far as it belongs to the phase. */
int64_t working_phase_sum(const struct working_phase *phase, const struct evidence *evidence, uint32_t metric,
                          uint32_t callpath);

static inline double working_phase_share(const struct working_phase *phase, int64_t time)
{
    return (double)time / (double)MAX(phase->totals[METRIC_TIME], 1);
}
