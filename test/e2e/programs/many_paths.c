/*
 * Makes MPI calls from ever new call paths of 15 frames. With "exit", "abort" or "call", a timer's handler does that
 * meanwhile. Otherwise it prints the microseconds that a call took from a new path, and then from a known one.
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { DEPTH = 12 };

static const char *action;
static volatile int side;
static volatile sig_atomic_t handler_calls;

static __attribute__((noinline)) void descend(int depth)
{
    if (depth == 0) {
        MPI_Barrier(MPI_COMM_SELF);
    } else {
        descend(depth - 1);
        side = 1;
        descend(depth - 1);
    }
    side = 2;
}

/* NOLINTBEGIN(bugprone-signal-handler) */
static void on_alarm(int number)
{
    char name[MPI_MAX_PROCESSOR_NAME];
    if (strcmp(action, "exit") == 0)
        exit(number);
    if (strcmp(action, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, number);
    handler_calls += MPI_Get_processor_name(name, &number) == MPI_SUCCESS;
}
/* NOLINTEND(bugprone-signal-handler) */

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc > 1) {
        action = argv[1];
        signal(SIGALRM, on_alarm);
        /* A second signal would have one of MPI's own threads end the job at the same time. */
        int interval = strcmp(action, "call") == 0 ? 200 : 0;
        setitimer(ITIMER_REAL, &(struct itimerval){{0, interval}, {0, 3000}}, NULL);
        long rounds = 0;
        for (; handler_calls < 300; rounds++)
            descend(DEPTH);
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
        printf("%ld %d\n", rounds << DEPTH, handler_calls);
    }
    for (volatile int round = 0; argc == 1 && round < 2; round++) {
        double start = MPI_Wtime();
        descend(DEPTH);
        printf("%.3f\n", (MPI_Wtime() - start) * 1e6 / (1 << DEPTH));
    }
    MPI_Finalize();
    return 0;
}
