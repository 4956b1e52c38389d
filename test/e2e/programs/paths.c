/* Stacks that are easy to confuse or to lose. Runs on one rank. */
#include "scenario.h"

#include <alloca.h>
#include <setjmp.h>

static jmp_buf recovery;

SCENARIO exchange(void)
{
    MPI_Barrier(WORLD); /* line: exchange */
}

SCENARIO left(void)
{
    exchange(); /* line: left */
}

SCENARIO right(void)
{
    exchange();
}

static inline __attribute__((always_inline)) void inlined(void)
{
    exchange(); /* line: inlined */
}

SCENARIO host(void)
{
    inlined(); /* line: host */
}

SCENARIO descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        MPI_Bcast(&depth, 1, MPI_INT, 0, WORLD);
}

/* Each call comes from another stack pointer. */
SCENARIO growing(void)
{
    for (int i = 0; i < 100; i++)
        MPI_Allreduce(MPI_IN_PLACE, alloca(4), 0, MPI_INT, MPI_SUM, WORLD);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    exchange();
    return MPI_SUCCESS;
}

static void on_error(MPI_Comm *comm, int *error, ...)
{
    (void)comm, (void)error;
    longjmp(recovery, 1);
}

SCENARIO jump_out(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(recovery))
        MPI_Send(NULL, 0, MPI_INT, 77, 0, WORLD);
}

int main(int argc, char **argv)
{
    int key;
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 10; i++)
        (i % 3 ? left : right)(); /* line: main */
    host();
    descend(3);
    descend(1000);
    growing();
    jump_out();
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Finalize();
    return 0;
}
