/* This rank's neighbours in a communicator's topology. Edges are numbered as a neighbourhood collective's blocks. */
#pragma once

#include "recorder/inject/adapters/mpi/group.h"

struct topology {
    MPI_Comm comm;
    int kind; /* as MPI_Topo_test gives it */
    int in_degree;
    int out_degree;
};

struct topology topology_describe(MPI_Comm comm);
/* False at the border of a grid, where the neighbour is MPI_PROC_NULL. */
bool topology_has_edge(const struct topology *topology, int edge);
/* The distinct in-neighbours, as ranks of the communicator. */
struct ranks topology_list_sources(const struct topology *topology);
