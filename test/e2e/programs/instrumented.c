/* Scenarios for -finstrument-functions. The functions marked UNSEEN are known only from unwinding. */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLED __attribute__((noinline))
#define UNSEEN __attribute__((noinline, no_instrument_function))
#define INLINED static inline __attribute__((always_inline))

static volatile int sink;
static jmp_buf landing;

CALLED void leaf(void)
{
    sink++;
}

CALLED void nap(void)
{
    usleep(20000);
}

CALLED void exchange(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

UNSEEN void between(void)
{
    exchange();
    sink++;
}

INLINED void folded(void)
{
    leaf();
    MPI_Barrier(MPI_COMM_WORLD);
}

CALLED void step(void)
{
    nap();
    between();
    folded();
}

CALLED int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

CALLED void descend(int depth)
{
    if (depth > 1)
        descend(depth - 1);
    sink++;
}

CALLED void jump(void)
{
    longjmp(landing, 1);
}

CALLED void doomed(void)
{
    jump();
}

CALLED void jumps(void)
{
    for (volatile int i = 0; i < 3; i++)
        if (!setjmp(landing))
            doomed();
    leaf();
    if (!setjmp(landing))
        doomed();
    MPI_Barrier(MPI_COMM_WORLD);
}

CALLED void retire(void)
{
    pthread_exit(NULL);
}

CALLED void *worker(void *unused)
{
    leaf();
    retire();
    return unused;
}

CALLED void team(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 5; i++)
        leaf();
}

CALLED void handler(int number)
{
    leaf();
    sink = (int)write(STDOUT_FILENO, "signal\n", sizeof "signal") + number;
}

CALLED void quit(void)
{
    MPI_Finalize();
    exit(0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    signal(SIGCHLD, handler);
    signal(SIGUSR1, handler);
    if (strcmp(argv[1], "steps") == 0) {
        for (int i = 0; i < argc + 1; i++)
            step();
    } else if (strcmp(argv[1], "recursion") == 0) {
        sink = fibonacci(atoi(argv[2]));
        descend(atoi(argv[3]));
        nap();
    } else if (strcmp(argv[1], "plugin") == 0) {
        for (int i = 0; i < 2; i++) {
            void *plugin = dlopen(argv[2], RTLD_NOW);
            ((void (*)(void))dlsym(plugin, "plugin_run"))();
            dlclose(plugin);
        }
        printf("child %d\n", wait(NULL));
    } else {
        jumps();
        team();
        raise(SIGUSR1);
    }
    quit();
}
