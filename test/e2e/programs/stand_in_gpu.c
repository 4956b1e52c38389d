/* stand_in_gpu [ENDING]: 1,000 short kernels, a long one that is polled, and a copy, on the stand-in for CUDA. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int cuInit(unsigned flags);
int launch(const char *symbol, int microseconds);
int cuStreamSynchronize(void *stream);
int cuStreamQuery(void *stream);
int cuMemcpyDtoH_v2(void *host, unsigned long device, size_t bytes);
int cuptiSubscribe(void *handle, void *callback, void *data);

static __attribute__((noinline)) void solve(void)
{
    for (int i = 0; i < 1000; i++)
        launch("_Z5relaxl", 1);
    cuStreamSynchronize(NULL);
    launch("_ZN7physics6advectIlEEvT_", 300000);
    for (int i = 0; i < 5000; i++)
        cuStreamQuery(NULL);
    cuMemcpyDtoH_v2(NULL, 0, 4096);
}

int main(int argc, char **argv)
{
    const char *ending = argc > 1 ? argv[1] : "";
    MPI_Init(&argc, &argv);
    cuInit(0);
    solve();
    MPI_Finalize();
    if (strcmp(ending, "killed") == 0)
        raise(SIGKILL);
    if (strcmp(ending, "unfinished") == 0)
        launch("_Z5relaxl", 1);
    if (strcmp(ending, "forking") == 0 && fork() == 0)
        exit(0);
    wait(NULL);
    if (strcmp(ending, "profiling") != 0)
        return 0;
    int result = cuptiSubscribe(NULL, NULL, NULL);
    solve();
    return result;
}
