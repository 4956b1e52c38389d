/*
 * An MPI of one rank, laid out as Open MPI 6 is: with -DHANDLES the library of the predefined handles, with -DINTERFACE
 * that of the functions, and with neither a program.
 */
#if defined HANDLES
char ompi_mpi_comm_world[512], ompi_mpi_comm_self[512], ompi_mpi_comm_null[512], ompi_mpi_datatype_null[512],
    ompi_mpi_group_null[512], ompi_mpi_op_no_op[512];
#elif defined INTERFACE
extern char ompi_mpi_comm_world[];

static int succeed(void)
{
    return 0;
}

static int rank_get(const void *comm, int *rank)
{
    *rank = 0;
    return comm != ompi_mpi_comm_world;
}

static int size_get(const void *comm, int *size)
{
    *size = 1;
    return comm != ompi_mpi_comm_world;
}

#define DEFINE(name, body) \
    __typeof__(body) MPI_##name __attribute__((alias(#body))), PMPI_##name __attribute__((alias(#body)));
#define IDLE(name) DEFINE(name, succeed)

/* clang-format off */
DEFINE(Comm_rank, rank_get) DEFINE(Comm_size, size_get)
IDLE(Init) IDLE(Barrier) IDLE(Finalize) IDLE(Comm_group) IDLE(Comm_test_inter) IDLE(Comm_remote_group)
IDLE(Comm_remote_size) IDLE(Error_class) IDLE(Group_free) IDLE(Group_size) IDLE(Group_translate_ranks) IDLE(Type_size_x)
IDLE(Topo_test) IDLE(Cartdim_get) IDLE(Cart_shift) IDLE(Graph_neighbors) IDLE(Graph_neighbors_count)
IDLE(Dist_graph_neighbors) IDLE(Dist_graph_neighbors_count)
    /* clang-format on */

    /* A vendor's addition, without a profiling entry. */
    int MPIX_Exchange(void)
{
    return 7;
}
#else
extern char ompi_mpi_comm_world[];
int MPI_Init(int *argc, char ***argv), MPI_Barrier(void *comm), MPIX_Exchange(void), MPI_Finalize(void);

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(ompi_mpi_comm_world);
    int result = argc > 1 ? MPIX_Exchange() : 0;
    MPI_Finalize();
    return result;
}
#endif
