/* The MPI library of this process, as a back end reaches it. */
#pragma once

#include MPI_ABI_HEADER

#include "recorder/inject/adapters/mpi/backend.h"
#include "recorder/inject/adapters/mpi/declarations.h"

/* Generated. MPI_WRAPPED(X) is X(member, symbol) for each function of the back end's MPI. */
#include MPI_FUNCTIONS_HEADER

/* What the wrappers ask of MPI. All of it is local: the recorder never communicates. */
/* clang-format off */
#define MPI_QUERIES(X)                                                                             \
    X(Comm_group) X(Comm_rank) X(Comm_size) X(Comm_test_inter) X(Comm_remote_group)                \
    X(Comm_remote_size) X(Error_class) X(Group_free) X(Group_size) X(Group_translate_ranks)        \
    X(Type_size_x) X(Topo_test) X(Cartdim_get) X(Cart_shift) X(Graph_neighbors)                    \
    X(Graph_neighbors_count) X(Dist_graph_neighbors) X(Dist_graph_neighbors_count)
/* clang-format on */

#define LIBRARY_FUNCTION(name, symbol) __typeof__(symbol) *(name);
#define LIBRARY_VARIABLE(name) void *(name);

struct mpi_library {
    MPI_WRAPPED(LIBRARY_FUNCTION)
    ABI_VARIABLES(LIBRARY_VARIABLE)
};

extern struct mpi_library mpi;
extern struct core core;

/* Generated, and sorted by name. */
extern const struct mpi_wrapper mpi_wrappers[];
extern const size_t mpi_wrapper_count;
