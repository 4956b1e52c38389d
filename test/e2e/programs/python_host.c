/* With LIBRARY, what python_paths.py and python_churn.py call. Otherwise a program that embeds the shared library of
 * Python. */
#ifdef LIBRARY
#include <mpi.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void start(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
}

void finish(void)
{
    MPI_Finalize();
}

void barrier(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

void call_back(void (*function)(void))
{
    function();
}

/* Has the first thread that calls it take one sample. The recorder's own timer is bound to the kernel's slow tick. */
void sample_after(int nanoseconds)
{
    static int timer = -1;
    struct sigevent event = {
        .sigev_signo = __SIGRTMIN, .sigev_notify = SIGEV_THREAD_ID, ._sigev_un._tid = syscall(SYS_gettid)};
    if (timer < 0)
        syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer);
    syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = nanoseconds}, NULL);
}
#else
extern char PyCode_Type[];
int Py_BytesMain(int argc, char **argv);

/* Without PIE, naming the type makes the linker copy it into the program. */
char *volatile code_type;

int main(int argc, char **argv)
{
    code_type = PyCode_Type;
    return Py_BytesMain(argc, argv);
}
#endif
