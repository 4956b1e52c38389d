/* Three ranks use collectives that do not block, neighbourhoods, inter-communicators, windows and files. */
#include "scenario.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#define MPI_Bcast_init MPIX_Bcast_init
#endif

static int me, next, previous, out[16], in[16];

SCENARIO overlapped(void)
{
    MPI_Request requests[2];
    MPI_Comm copy;
    MPI_Iallreduce(out, in, 2, MPI_INT, MPI_SUM, WORLD, &requests[0]);
    MPI_Comm_idup(WORLD, &copy, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Bcast_init(in, 3, MPI_INT, 1, copy, MPI_INFO_NULL, requests);
    for (int i = 0; i < 2; i++) {
        MPI_Start(requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(requests);
}

SCENARIO neighbours(void)
{
    MPI_Comm line, copy, star, ring;
    MPI_Request request;
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -me, &reversed);
    MPI_Cart_create(reversed, 1, (int[]){3}, (int[]){0}, 0, &line);
    MPI_Comm_dup(line, &copy);
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, copy);

    int ones[] = {1, 1}, counts[] = {2, 2}, offsets[] = {0, 2};
    MPI_Dist_graph_create_adjacent(WORLD, me ? 0 : 2, (int[]){2, 1}, ones, me ? 1 : 0, (int[]){0}, ones, MPI_INFO_NULL,
                                   0, &star);
    MPI_Ineighbor_alltoallv(out, counts, offsets, MPI_INT, in, counts, offsets, MPI_INT, star, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Graph_create(WORLD, 3, (int[]){2, 4, 6}, (int[]){1, 2, 0, 2, 0, 1}, 0, &ring);
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, ring);
}

/* Ranks 0 and 1 face rank 2. */
SCENARIO bridged(void)
{
    MPI_Comm side, bridge, copy;
    MPI_Comm_split(WORLD, me == 2, me, &side);
    MPI_Intercomm_create(side, 0, WORLD, me == 2 ? 0 : 2, 7, &bridge);
    MPI_Comm_dup(bridge, &copy);
    if (me == 1)
        MPI_Send(out, 1, MPI_INT, 0, 4, copy);
    if (me == 2)
        MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 4, copy, MPI_STATUS_IGNORE);
    MPI_Bcast(in, 2, MPI_INT, (int[]){MPI_PROC_NULL, MPI_ROOT, 1}[me], bridge);
    MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, bridge);
}

SCENARIO active_target(MPI_Win window)
{
    MPI_Win_fence(0, window);
    MPI_Put(out, 2, MPI_INT, next, 0, 2, MPI_INT, window);
    MPI_Put(out, 2, MPI_INT, MPI_PROC_NULL, 0, 2, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);

    MPI_Group world, origin, target;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &previous, &origin);
    MPI_Group_incl(world, 1, &next, &target);
    for (int epoch = 0; epoch < 2; epoch++) {
        MPI_Win_post(origin, 0, window);
        MPI_Win_start(target, 0, window);
        MPI_Get(in, 3, MPI_INT, next, 0, 3, MPI_INT, window);
        MPI_Win_complete(window);
        if (epoch == 0)
            MPI_Win_wait(window);
        for (int done = epoch == 0; !done;)
            MPI_Win_test(window, &done);
    }
}

SCENARIO passive_target(MPI_Win window)
{
    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, window);
    MPI_Accumulate(out, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_flush_local(next, window);
    MPI_Win_unlock(next, window);
    MPI_Barrier(WORLD);

    MPI_Win_lock_all(0, window);
    MPI_Rget(in, 1, MPI_INT, next, 1, 1, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Fetch_and_op(NULL, in, MPI_INT, previous, 2, MPI_NO_OP, window);
    MPI_Win_flush(next, window);
    MPI_Win_flush_all(window);
    MPI_Win_unlock_all(window);
}

SCENARIO windows(void)
{
    MPI_Win window, other;
    int *memory;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &memory, &other);
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &memory, &window);
    active_target(window);
    MPI_Barrier(WORLD);
    passive_target(window);
    MPI_Win_free(&window);
    MPI_Win_free(&other);
}

SCENARIO files(void)
{
    MPI_File file;
    MPI_Request request;
    CHECK(MPI_File_open(WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != MPI_SUCCESS);
    CHECK(MPI_File_open(WORLD, "the data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_write_at_all(file, me * 8, out, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 24 + me * 4, out, 1, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_read_at_all_begin(file, me * 8, in, 2, MPI_INT);
    MPI_File_read_at_all_end(file, in, MPI_STATUS_IGNORE);
    MPI_File_close(&file);

    MPI_Barrier(WORLD);
    CHECK(MPI_File_open(MPI_COMM_SELF, "the data", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_read(file, in, 16, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

SCENARIO only_timed(void)
{
    MPI_Datatype type;
    MPI_Type_vector(2, 1, 3, MPI_INT, &type);
    MPI_Type_commit(&type);
    int size;
    MPI_Type_size(type, &size);
    CHECK(size == 2 * sizeof(int));
    MPI_Type_free(&type);
    MPI_Pcontrol(1, "ignored");
}

#if MPI_VERSION >= 4
SCENARIO large_counts(void)
{
    MPI_Count counts[] = {1, 2, 3};
    MPI_Aint offsets[] = {0, 1, 3};
    MPI_Sendrecv_c(out, 2, MPI_INT, next, 8, in, 4, MPI_INT, previous, 8, WORLD, MPI_STATUS_IGNORE);
    MPI_Allgatherv_c(out, me + 1, MPI_INT, in, counts, offsets, MPI_INT, WORLD);
}

SCENARIO exchanged(void)
{
    MPI_Request request;
    MPI_Isendrecv(out, 3, MPI_INT, next, 12, in, 3, MPI_INT, previous, 12, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}
#endif

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    me = rank_in(WORLD);
    next = (me + 1) % 3;
    previous = (me + 2) % 3;
    overlapped();
    neighbours();
    bridged();
    windows();
    files();
    only_timed();
#if MPI_VERSION >= 4
    large_counts();
    exchanged();
#endif
    MPI_Finalize();
    return 0;
}
