/* Annotations in all their places. The first argument picks a scenario. */
#include "cpu_time.h"
#include "scenario.h"

#include <string.h>
#include <time.h>
#include <tracerec/annotate.h>

/* Returns the seconds that it took. */
static double nap(long milliseconds)
{
    double start = MPI_Wtime();
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
    return MPI_Wtime() - start;
}

SCENARIO exchange(void)
{
    CHECK(MPI_Barrier(WORLD) == MPI_SUCCESS);
}

SCENARIO timer(const char *name, int is_on)
{
    if (is_on)
        tracerec_begin(name);
    else
        tracerec_end(name);
}

SCENARIO timer_stop(const char *name)
{
    timer(name, 0);
}

SCENARIO wrapped(void)
{
    timer("one wrapper", 1), exchange(), timer("one wrapper", 0);
    timer("tail call", 1);
    exchange();
    timer_stop("tail call");
}

SCENARIO setup(void)
{
    tracerec_begin("apart");
}

SCENARIO descend(int level)
{
    tracerec_context_begin("level", level);
    if (level < 2)
        descend(level + 1);
    exchange();
    tracerec_context_end("level");
}

SCENARIO places(void)
{
    char name[] = "outer";
    tracerec_begin(name);
    strcpy(name, "gone");
    exchange(); /* line: first */
    exchange(); /* line: second */
    {
        TRACEREC_SCOPE("inner");
        tracerec_context_begin_text("solver", "cg");
        exchange();
        tracerec_context_end("solver");
    }
    tracerec_end("outer");
    wrapped();
    setup();
    exchange();
    timer_stop("apart");
    descend(1);
}

SCENARIO mistakes(void)
{
    tracerec_end("stranger");
    tracerec_begin("outer");
    tracerec_begin("forgotten");
    tracerec_end("outer");
    exchange();
    tracerec_begin("endless");
    exchange();
}

SCENARIO limits(void)
{
    static char name[5000];
    memset(name, 'x', sizeof name - 1);
    const char *names[] = {name, "caf\xe9 <b>\"%s\"", "caf\xc3\xa9", NULL};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        tracerec_begin(names[i]);
        tracerec_end(names[i]);
    }
    for (int i = 0; i < 150; i++)
        tracerec_begin("deep");
    for (int i = 0; i < 150; i++)
        tracerec_end("deep");
    for (int i = 0; i < 10010; i++) {
        tracerec_context_begin("step", i);
        tracerec_context_end("step");
    }
}

/* Rank 1 is late in `solve`. Each rank prints how long it worked in the two regions. */
SCENARIO steps(void)
{
    double solve = 0, output = 0;
    for (int step = 0; step < 5; step++) {
        tracerec_iteration(step);
        tracerec_begin("solve");
        solve += rank_in(WORLD) == 1 ? nap(100) : 0;
        exchange();
        tracerec_end("solve");
        tracerec_begin("output");
        output += nap(40);
        tracerec_end("output");
    }
    printf("%f %f\n", solve, output);
}

/* A communicator, a request and a message each reach out of rank 0's pause, which rank 1 does not share. */
SCENARIO pausing(void)
{
    int rank = rank_in(WORLD), sent[3] = {0}, received[3];
    MPI_Comm comm;
    MPI_Request request;
    if (rank == 0)
        tracerec_pause();
    MPI_Comm_dup(WORLD, &comm);
    MPI_Irecv(received, 1, MPI_INT, 1 - rank, 0, comm, &request);
    MPI_Send(sent, 1, MPI_INT, 1 - rank, 0, comm);
    tracerec_begin("unseen");
    nap(400);
    tracerec_end("unseen");
    tracerec_resume();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Sendrecv(sent, 3, MPI_INT, 1 - rank, 0, received, 3, MPI_INT, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    tracerec_pause();
}

SCENARIO compute(void)
{
    FOR_CPU_SECONDS (0.2)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

SCENARIO sampled(void)
{
    timer("busy", 1);
    compute();
    timer("busy", 0);
    exchange();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"places", places}, {"mistakes", mistakes}, {"limits", limits},
                     {"steps", steps},   {"pausing", pausing},   {"sampled", sampled}};
    MPI_Init(&argc, &argv);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    MPI_Finalize();
    return 0;
}
