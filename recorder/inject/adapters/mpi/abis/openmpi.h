/* What the wrappers must know about Open MPI beyond the standard. Each ABI has a header with these names. */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Predefined handles are addresses of the library's variables. We are not linked with it, so we look them up. */
#define ABI_VARIABLES(X)   \
    X(ompi_mpi_comm_world) \
    X(ompi_mpi_comm_self) X(ompi_mpi_comm_null) X(ompi_mpi_datatype_null) X(ompi_mpi_group_null) X(ompi_mpi_op_no_op)

#define ABI_QUERIES(X)

#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, variable) ((type)mpi.variable)

static inline uint64_t abi_status_bytes(const MPI_Status *status)
{
    return status->_ucount;
}

static inline bool abi_status_is_cancelled(const MPI_Status *status)
{
    return status->_cancelled;
}
