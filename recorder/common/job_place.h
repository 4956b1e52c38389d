/* What a launcher tells a process about its job. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct job_place {
    uint32_t rank;
    uint32_t size;
    char job[256]; /* the same in all ranks of one MPI_COMM_WORLD, and in no other that runs at the time */
};

/* Returns false if no known launcher has started this process as a rank. The job may have a name even then. */
bool job_place_read(struct job_place *place);
