#include "recorder/inject/adapters/mpi/topology.h"

#include <stdlib.h>

struct topology topology_describe(MPI_Comm comm)
{
    struct topology topology = {.comm = comm, .kind = MPI_UNDEFINED};
    mpi.Topo_test(comm, &topology.kind);
    if (topology.kind == MPI_CART) {
        int dimensions;
        mpi.Cartdim_get(comm, &dimensions);
        topology.in_degree = topology.out_degree = 2 * dimensions;
    } else if (topology.kind == MPI_GRAPH) {
        int rank;
        mpi.Comm_rank(comm, &rank);
        mpi.Graph_neighbors_count(comm, rank, &topology.in_degree);
        topology.out_degree = topology.in_degree;
    } else if (topology.kind == MPI_DIST_GRAPH) {
        int weighted;
        mpi.Dist_graph_neighbors_count(comm, &topology.in_degree, &topology.out_degree, &weighted);
    }
    return topology;
}

static int grid_neighbour(MPI_Comm comm, int edge)
{
    int below, above;
    mpi.Cart_shift(comm, edge / 2, 1, &below, &above);
    return edge % 2 ? above : below;
}

bool topology_has_edge(const struct topology *topology, int edge)
{
    return topology->kind != MPI_CART || grid_neighbour(topology->comm, edge) != MPI_PROC_NULL;
}

static void topology_query_sources(const struct topology *topology, int *sources)
{
    int in = topology->in_degree, out = topology->out_degree;
    if (topology->kind == MPI_CART) {
        for (int edge = 0; edge < in; edge++)
            sources[edge] = grid_neighbour(topology->comm, edge);
    } else if (topology->kind == MPI_GRAPH) {
        int rank;
        mpi.Comm_rank(topology->comm, &rank);
        mpi.Graph_neighbors(topology->comm, rank, in, sources);
    } else {
        struct ranks unwanted = ranks_allocate(in + 2 * out);
        int *rest = unwanted.items;
        if (rest)
            mpi.Dist_graph_neighbors(topology->comm, in, sources, rest, out, rest + in, rest + in + out);
        ranks_free(&unwanted);
    }
}

static int rank_compare(const void *a, const void *b)
{
    int left = *(const int *)a, right = *(const int *)b;
    return (left > right) - (left < right);
}

struct ranks topology_list_sources(const struct topology *topology)
{
    struct ranks sources = ranks_allocate(topology->in_degree);
    if (sources.count == 0)
        return sources;
    topology_query_sources(topology, sources.items);
    qsort(sources.items, sources.count, sizeof *sources.items, rank_compare);

    int kept = 0;
    for (int i = 0; i < sources.count; i++)
        if (sources.items[i] != MPI_PROC_NULL && (kept == 0 || sources.items[i] != sources.items[kept - 1]))
            sources.items[kept++] = sources.items[i];
    sources.count = kept;
    return sources;
}
