/* Spends known amounts of CPU time and page faults at known places. */
#include "scenario.h"

#include <pthread.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE_SIZE = 4096 };

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void burn(double seconds)
{
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
        ;
}

static void touch(size_t pages)
{
    volatile char *memory = mmap(NULL, pages * PAGE_SIZE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise((void *)memory, pages * PAGE_SIZE, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < pages; page++)
        memory[page * PAGE_SIZE] = 1;
}

#define BETWEEN_CALLS(work) (MPI_Barrier(MPI_COMM_SELF), (work), MPI_Barrier(MPI_COMM_SELF))

SCENARIO burning(void)
{
    BETWEEN_CALLS(burn(0.2));
}

SCENARIO sleeping(void)
{
    BETWEEN_CALLS(usleep(200000));
}

SCENARIO touching(size_t pages)
{
    BETWEEN_CALLS(touch(pages));
}

SCENARIO polling(void)
{
    int found;
    for (int i = 0; i < 10000; i++) {
        MPI_Iprobe(0, 1, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
        MPI_Iprobe(0, 2, MPI_COMM_SELF, &found, MPI_STATUS_IGNORE);
    }
}

/* Fills the journal more than once. The faults of its pages are the recorder's. */
SCENARIO calling(void)
{
    for (int i = 0; i < 10000; i++)
        MPI_Barrier(MPI_COMM_SELF);
}

static void *worker(void *unused)
{
    touching(3000);
    touch(700);
    return unused;
}

int main(int argc, char **argv)
{
    touch(5000);
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    touching(1000 * (size_t)(1 + rank_in(WORLD)));
    if (argc > 1) {
        burning();
        sleeping();
        polling();
        calling();
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, worker, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    MPI_Finalize();
    touch(4000);
    return 0;
}
