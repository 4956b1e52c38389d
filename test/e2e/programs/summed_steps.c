/* Steps of all that is recorded beside MPI. The argument chooses what they do. */
#include "scenario.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <tracerec/annotate.h>
#include <unistd.h>

#define PLAIN __attribute__((no_instrument_function))

static volatile double sink;
static char block[1 << 17];

static inline PLAIN __attribute__((always_inline)) void work(int microseconds)
{
    for (int i = 0; i < 300 * microseconds; i++)
        sink += i;
}

SCENARIO assemble(void)
{
    work(900);
}

SCENARIO solve(void)
{
    work(300);
}

SCENARIO rest(int microseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000L * microseconds}, NULL);
    sink = 0;
}

/* Both bursts lie in this function, so only the calls around them tell their samples apart. */
SCENARIO compute(int step)
{
    assemble();
    MPI_Barrier(WORLD);
    solve();
    rest(step % 100 == 50 ? 40000 : 200);
    MPI_Bcast(&step, 1, MPI_INT, 0, WORLD);
}

SCENARIO touch(int step)
{
    char *pages = mmap(NULL, 8 << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, step, 8 << 12);
    munmap(pages, 8 << 12);
    MPI_Barrier(WORLD);
}

SCENARIO use_files(int step)
{
    int file = open(step % 3 ? "often" : "seldom", O_RDWR | O_CREAT, 0600);
    for (int i = 0; i < 4; i++)
        CHECK(write(file, block, step % 7 ? 10 + step : sizeof block) > 0);
    work(100);
    CHECK(pread(file, block, 8, 0) == 8);
    close(file);
    CHECK(access("missing", R_OK) != 0 && open("missing", O_RDONLY) < 0);
}

SCENARIO phase_begin(const char *name)
{
    tracerec_begin(name);
    sink = 0;
}

SCENARIO phase_end(const char *name)
{
    tracerec_end(name);
    sink = 0;
}

SCENARIO descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    work(20);
}

SCENARIO annotate(int step)
{
    tracerec_iteration(step);
    if (step == 100)
        tracerec_pause();
    if (step == 120)
        tracerec_resume();
    phase_begin("outer");
    tracerec_context_begin("parity", step % 2);
    solve();
    MPI_Barrier(WORLD);
    tracerec_context_end("parity");
    tracerec_begin("inner");
    descend(step % 4);
    tracerec_end("inner");
    phase_end("outer");
    sink = 0;
}

static double *values;

SCENARIO use_heap(int step)
{
    free(values);
    values = malloc(1 << 20);
    for (int round = 0; round < 24; round++)
        for (int i = 0; i < 1 << 17; i++)
            ((volatile double *)values)[i] = step;
    MPI_Barrier(WORLD);
}

/* Each of these would add a name to the journal. */
SCENARIO use_new_names(int step)
{
    for (int i = 0; i < 200; i++) {
        tracerec_context_begin("item", 200 * step + i);
        tracerec_context_end("item");
    }
    for (int i = 0; i < 10; i++) {
        char name[200];
        snprintf(name, sizeof name, "%0150d", 10 * step + i);
        int file = open(name, O_WRONLY | O_CREAT, 0600);
        CHECK(write(file, block, 3) == 3 && close(file) == 0 && unlink(name) == 0);
    }
}

/* Nearly every sample in here has a stack of its own. */
SCENARIO wander(unsigned turns, int depth)
{
    if (depth == 0)
        work(2500);
    else if (turns % 2)
        wander(turns / 2, depth - 1), sink = 1;
    else
        wander(turns / 2, depth - 1), sink = 2;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    tracerec_begin("steps");
    for (int step = 0; step < 300; step++) {
        if (strcmp(argv[1], "compute") == 0)
            compute(step);
        else if (strcmp(argv[1], "touch") == 0)
            touch(step);
        else if (strcmp(argv[1], "files") == 0)
            use_files(step);
        else if (strcmp(argv[1], "heap") == 0)
            use_heap(step);
        else if (strcmp(argv[1], "names") == 0)
            use_new_names(step);
        else if (strcmp(argv[1], "wander") == 0)
            wander(step * 2654435761U, 120);
        else
            annotate(step);
    }
    tracerec_end("steps");
    MPI_Finalize();
}
