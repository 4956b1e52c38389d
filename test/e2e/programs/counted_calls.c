/*
 * counted_calls THREADS CALLS ROUNDS: in each round, so many new threads make so many calls. With no threads, the main
 * one makes them. The file "counts" has the pid, and then how many calls each thread of a round has completed in all.
 */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS_MAX = 63 };

static long calls;

static void *call_often(void *count)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    for (long i = 0; i < calls; i++) {
        MPI_Comm_get_name(MPI_COMM_SELF, name, &length);
        ++*(volatile long *)count;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided, fd = open("counts", O_RDWR | O_CREAT | O_TRUNC, 0666);
    size_t size = (THREADS_MAX + 1) * sizeof(long);
    if (argc != 4 || ftruncate(fd, (off_t)size) != 0)
        return 2;
    long *counts = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    long thread_count = strtol(argv[1], NULL, 10);
    calls = strtol(argv[2], NULL, 10);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    counts[0] = getpid();
    for (long rounds = strtol(argv[3], NULL, 10); rounds > 0; rounds--) {
        pthread_t threads[THREADS_MAX];
        for (long i = 0; i < thread_count; i++)
            pthread_create(&threads[i], NULL, call_often, &counts[i + 1]);
        for (long i = 0; i < thread_count; i++)
            pthread_join(threads[i], NULL);
        if (thread_count == 0)
            call_often(&counts[1]);
    }
    return MPI_Finalize();
}
