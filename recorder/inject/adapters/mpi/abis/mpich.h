/* What the wrappers must know about MPICH, and the MPIs that share its ABI, beyond the standard. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Predefined handles are constants. */
#define ABI_VARIABLES(X)
#define ABI_QUERIES(X)

static inline uint64_t abi_status_bytes(const MPI_Status *status)
{
    return (uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 | (uint32_t)status->count_lo;
}

static inline bool abi_status_is_cancelled(const MPI_Status *status)
{
    return status->count_hi_and_cancelled & 1;
}
