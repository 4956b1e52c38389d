/* behaviour BARRIERS ACTION: does something that a recorder could disturb or suffer from, amid barriers. */
#include "scenario.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long barrier_count;

static void barriers(void)
{
    for (long i = 0; i < barrier_count; i++) {
        errno = EDOM;
        MPI_Barrier(MPI_COMM_SELF);
        CHECK(errno == EDOM);
    }
}

/* Puts a file of the program's own under every descriptor that leads to a journal. */
static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static void sleep_between_calls(void)
{
    double start = seconds_now();
    MPI_Barrier(WORLD);
    double asleep = seconds_now();
    usleep(300000);
    asleep = seconds_now() - asleep;
    MPI_Barrier(WORLD);
    printf("%f %f\n", asleep, seconds_now() - start);
}

static void act(const char *action)
{
    if (strcmp(action, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(action, "exit") == 0) {
        exit(7);
    } else if (strcmp(action, "hang") == 0) {
        printf("%d\n", getpid());
        fflush(stdout);
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    } else if (strcmp(action, "fork") == 0) {
        if (fork() == 0) {
            barriers();
            exit(3);
        }
        wait(NULL);
    } else if (strcmp(action, "limit") == 0) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){500000, 500000});
    } else if (strcmp(action, "sleep") == 0) {
        sleep_between_calls();
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    barrier_count = strtol(argv[1], NULL, 10);
    MPI_Init(&argc, &argv);
    barriers();
    act(argv[2]);
    barriers();

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld kB\n", usage.ru_maxrss);
    MPI_Finalize();
    return 0;
}
