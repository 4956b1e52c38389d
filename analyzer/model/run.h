/* What was run, as far as the archive says. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "analyzer/support/array.h"

enum run_fact_kind { RUN_PROGRAM, RUN_PROCESSOR, RUN_MPI_LIBRARY, RUN_SETTING, RUN_FACT_KINDS };

struct run_fact {
    enum run_fact_kind kind;
    uint32_t rank;
    const char *text; /* Equal texts have equal pointers. A setting's is NAME=VALUE. */
};

struct run_description {
    const char *command;        /* Or NULL. */
    int64_t date;               /* Of the start, in nanoseconds since 1970; or 0. */
    bool is_snapshot;           /* Of a job that was still running. */
    const char *unrecorded_gpu; /* The runtime through which some rank used a GPU, or NULL. */
    ARRAY(struct run_fact) facts;
};
