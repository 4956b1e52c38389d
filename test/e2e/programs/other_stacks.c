/* For -finstrument-functions: MPI calls from two fibers, or with an argument, from a recursion of that depth. */
#include <mpi.h>
#include <stdlib.h>
#include <ucontext.h>

#define FUNCTION static __attribute__((noinline)) void

static ucontext_t scheduler, fibers[2];
static char stacks[2][256 * 1024];

FUNCTION pause_fiber(int index)
{
    swapcontext(&fibers[index], &scheduler);
}

FUNCTION producer(void)
{
    for (;;) {
        MPI_Barrier(MPI_COMM_WORLD);
        pause_fiber(0);
    }
}

FUNCTION consumer(void)
{
    for (int value = 0;;) {
        MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
        pause_fiber(1);
    }
}

FUNCTION descend(long depth)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (depth > 1)
        descend(depth - 1);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc > 1)
        descend(strtol(argv[1], NULL, 10));
    for (int i = 0; argc == 1 && i < 2; i++) {
        getcontext(&fibers[i]);
        fibers[i].uc_stack = (stack_t){stacks[i], 0, sizeof stacks[i]};
        makecontext(&fibers[i], i ? consumer : producer, 0);
    }
    for (int i = 0; argc == 1 && i < 10; i++)
        swapcontext(&scheduler, &fibers[i % 2]);
    MPI_Finalize();
    return 0;
}
