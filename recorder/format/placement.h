/* Where a process may run, as far as that holds for all its threads. Lists of CPUs are the kernel's, as in "0-3,8". */
#pragma once

#include "recorder/format/journal.h"

enum { JOURNAL_PLACEMENT = 14 };

/* The record's detail. What is not known has no record. */
enum journal_placement_fact {
    PLACEMENT_CORES,     /* The node's: a list of CPUs for each, with spaces between the lists. */
    PLACEMENT_NUMA,      /* The same for its NUMA domains. */
    PLACEMENT_JOB_CPUS,  /* The list that the process's cgroup confines it to. */
    PLACEMENT_CPU_LIMIT, /* The CPU time that its cgroup may use, in thousandths of a CPU. */
    PLACEMENT_LAUNCHER,  /* "openmpi", "intelmpi", "hydra" or "slurm" */
    PLACEMENT_FACT_COUNT
};

struct journal_placement {
    struct journal_head head;
    char text[];
};
