/* Every blocking collective and every way to make an intra-communicator, on 3 ranks. The root is rank 1. */
#include "scenario.h"

enum { ROOT = 1 };

static int me, out[64], in[64];
static const int counts[] = {1, 2, 3}, twos[] = {2, 2, 2}, offsets[] = {0, 16, 32};

/* In place, and away from the root, what MPI ignores is invalid, so that reading it would show. */
static void all_collectives(int in_place)
{
    const void *from = in_place ? MPI_IN_PLACE : out, *root_from = me == ROOT ? from : out;
    void *root_to = me == ROOT && in_place ? MPI_IN_PLACE : in;
    MPI_Datatype type = in_place ? MPI_DATATYPE_NULL : MPI_INT, own_type = me == ROOT ? type : MPI_INT;
    MPI_Datatype root_type = me == ROOT ? MPI_INT : MPI_DATATYPE_NULL, types[] = {MPI_INT, MPI_INT, MPI_INT};
    const int *root_counts = me == ROOT ? counts : NULL, *send_counts = in_place ? NULL : twos;

    MPI_Barrier(WORLD);
    MPI_Bcast(in, 2, MPI_INT, ROOT, WORLD);
    MPI_Scatter(out, 2, root_type, root_to, 2, own_type, ROOT, WORLD);
    MPI_Scatterv(out, root_counts, offsets, root_type, root_to, counts[me], own_type, ROOT, WORLD);
    MPI_Gather(root_from, 2, own_type, in, 2, root_type, ROOT, WORLD);
    MPI_Gatherv(root_from, counts[me], own_type, in, root_counts, offsets, root_type, ROOT, WORLD);
    MPI_Reduce(root_from, in, 2, MPI_INT, MPI_SUM, ROOT, WORLD);
    MPI_Allreduce(from, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgather(from, 2, type, in, 2, MPI_INT, WORLD);
    MPI_Allgatherv(from, counts[me], type, in, counts, offsets, MPI_INT, WORLD);
    MPI_Alltoall(from, 2, type, in, 2, MPI_INT, WORLD);
    MPI_Alltoallv(from, send_counts, offsets, type, in, twos, offsets, MPI_INT, WORLD);
    MPI_Alltoallw(from, send_counts, offsets, in_place ? NULL : types, in, twos, offsets, types, WORLD);
    MPI_Reduce_scatter(from, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(from, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(from, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(from, in, 2, MPI_INT, MPI_SUM, WORLD);
}

SCENARIO separate_buffers(void)
{
    all_collectives(0);
}

SCENARIO in_place(void)
{
    all_collectives(1);
}

static void use_and_free(MPI_Comm *comm)
{
    if (*comm == MPI_COMM_NULL)
        return;
    MPI_Barrier(*comm);
    MPI_Comm_free(comm);
}

SCENARIO constructors(void)
{
    MPI_Comm comm, other;
    MPI_Group world, pair;
    MPI_Request request;
    int next = (me + 1) % 3, previous = (me + 2) % 3, one = 1;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){2, 0}, &pair);

    MPI_Comm_dup(WORLD, &comm), use_and_free(&comm);
    MPI_Comm_dup_with_info(WORLD, MPI_INFO_NULL, &comm), use_and_free(&comm);
    MPI_Comm_idup(WORLD, &comm, &request), MPI_Wait(&request, MPI_STATUS_IGNORE), use_and_free(&comm);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -me, MPI_INFO_NULL, &comm), use_and_free(&comm);
    MPI_Comm_split(WORLD, me % 2, me, &comm), use_and_free(&comm);
    MPI_Comm_create(WORLD, pair, &comm), use_and_free(&comm);
    if (me != 1)
        MPI_Comm_create_group(WORLD, pair, 5, &comm), use_and_free(&comm);
    MPI_Cart_create(WORLD, 2, (int[]){3, 1}, (int[]){0, 0}, 0, &other);
    MPI_Cart_sub(other, (int[]){0, 1}, &comm), use_and_free(&comm), use_and_free(&other);
    MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm), use_and_free(&comm);
    MPI_Dist_graph_create(WORLD, 1, &me, &one, &next, &one, MPI_INFO_NULL, 0, &comm), use_and_free(&comm);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, &one, 1, &next, &one, MPI_INFO_NULL, 0, &comm);
    use_and_free(&comm);
    MPI_Comm_dup(MPI_COMM_SELF, &comm), use_and_free(&comm);
}

SCENARIO merged(void)
{
    MPI_Comm side, bridge, comm;
    MPI_Comm_split(WORLD, me == 2, me, &side);
    MPI_Intercomm_create(side, 0, WORLD, me == 2 ? 0 : 2, 7, &bridge);
    MPI_Barrier(bridge);
    MPI_Intercomm_merge(bridge, me != 2, &comm);
    use_and_free(&comm);
}

/* The MPI library makes MPI calls of its own in here. */
SCENARIO unrecorded(void)
{
    MPI_File file;
    CHECK(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_write_at_all(file, me * 4, out, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    me = rank_in(WORLD);
    separate_buffers();
    in_place();
    constructors();
    merged();
    unrecorded();
    MPI_Finalize();
    return 0;
}
