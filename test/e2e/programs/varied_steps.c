/* Steps with every kind of call that a gap must sum or keep whole. Runs on one rank. */
#include "scenario.h"

#include <setjmp.h>
#include <unistd.h>

enum { STEPS = 300, POLLS = 20, LONG_US = 30000 };

static jmp_buf recovery;

static void compute(int microseconds)
{
    for (double end = MPI_Wtime() + microseconds * 1e-6; MPI_Wtime() < end;)
        continue;
}

SCENARIO exchange(void)
{
    MPI_Barrier(WORLD);
    compute(5);
    MPI_Barrier(WORLD);
}

SCENARIO solve(int depth)
{
    exchange();
    compute(10);
    if (depth > 0)
        solve(depth - 1);
}

SCENARIO poll_in_vain(void)
{
    for (int i = 0, flag; i < POLLS; i++) {
        MPI_Iprobe(0, 1, WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Iprobe(0, 2, WORLD, &flag, MPI_STATUS_IGNORE);
    }
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)state;
    exchange();
    if (value)
        usleep(LONG_US);
    return MPI_SUCCESS;
}

SCENARIO call_back(int key, void *is_long)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_attr(comm, key, is_long);
    MPI_Comm_free(&comm);
}

static void on_error(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(recovery, 1);
}

SCENARIO jump_out(void)
{
    if (!setjmp(recovery))
        MPI_Send(NULL, 0, MPI_INT, 77, 0, WORLD);
}

int main(int argc, char **argv)
{
    int key;
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    for (int step = 0; step < STEPS; step++) {
        solve(step % 3);
        poll_in_vain();
        call_back(key, step == STEPS / 2 ? &key : NULL);
        if (step % 10 == 0)
            jump_out();
        if (step == STEPS / 3)
            usleep(LONG_US);
    }
    MPI_Finalize();
    return 0;
}
