/* What the wrappers must know about the ABI that MPI 5 has made standard. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Predefined handles are constants. */
#define ABI_VARIABLES(X)

/* Each library lays out the rest of a status in its own way, so it has to be asked. */
#define ABI_QUERIES(X) X(Get_count_c) X(Test_cancelled)
#define abi_status_bytes(status) status_query_bytes(mpi.Get_count_c, status)
#define abi_status_is_cancelled(status) status_query_cancelled(mpi.Test_cancelled, status)

static inline uint64_t status_query_bytes(__typeof__(PMPI_Get_count_c) *query, const MPI_Status *status)
{
    MPI_Count bytes = 0;
    query(status, MPI_BYTE, &bytes);
    return bytes > 0 ? bytes : 0;
}

static inline bool status_query_cancelled(__typeof__(PMPI_Test_cancelled) *query, const MPI_Status *status)
{
    int is_cancelled = 0;
    query(status, &is_cancelled);
    return is_cancelled;
}
