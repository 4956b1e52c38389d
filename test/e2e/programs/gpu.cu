// gpu CASE: uses a GPU in a known way. Where a kernel's time matters, it prints what CUDA's own events measured.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>
#ifdef WITH_MPI
#include <mpi.h>
#endif

// Named like the runtime's functions, and yet the program's own.
__attribute__((noinline)) void cudaCheck(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        exit(1);
    }
}

__attribute__((noinline)) void cudaFinish()
{
    cudaCheck(cudaDeviceSynchronize());
}

__device__ void spin(long microseconds)
{
    long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < microseconds * 1000);
}

__global__ void relax(long microseconds)
{
    spin(microseconds);
}

namespace physics
{
template <typename T> __global__ void advect(T microseconds)
{
    spin(microseconds);
}
} // namespace physics

__global__ void increment(int *values)
{
    values[blockIdx.x * blockDim.x + threadIdx.x]++;
}

// The kernel before keeps the stream busy, so that the events hold nothing of the launch's delay.
__attribute__((noinline)) void timed()
{
    cudaEvent_t start, end;
    cudaCheck(cudaEventCreate(&start));
    cudaCheck(cudaEventCreate(&end));
    physics::advect<<<1, 1>>>(1L);
    for (long microseconds : {1000, 5000, 20000, 100000}) {
        relax<<<1, 1>>>(2000);
        cudaCheck(cudaEventRecord(start));
        physics::advect<<<1, 1>>>(microseconds);
        cudaCheck(cudaEventRecord(end));
        cudaCheck(cudaEventSynchronize(end));
        float milliseconds;
        cudaCheck(cudaEventElapsedTime(&milliseconds, start, end));
        printf("%.0f\n", milliseconds * 1e6);
    }
}

__attribute__((noinline)) void copies()
{
    const int count = 1 << 18, bytes = count * sizeof(int);
    std::vector<int> host(count, 41);
    int *first, *second;
    cudaCheck(cudaMalloc(&first, bytes));
    cudaCheck(cudaMalloc(&second, bytes));
    cudaCheck(cudaMemset(second, 0, bytes));
    cudaCheck(cudaMemcpy(first, host.data(), bytes, cudaMemcpyHostToDevice));
    increment<<<count / 256, 256>>>(first);
    cudaCheck(cudaMemcpy(second, first, bytes / 2, cudaMemcpyDeviceToDevice));
    cudaCheck(cudaMemcpy(host.data(), second, bytes / 4, cudaMemcpyDeviceToHost));
    printf("%d\n", host[0]);
}

// Two kernels side by side, and a third that waits for both.
static void fork_and_join(cudaStream_t left, cudaStream_t right)
{
    cudaEvent_t forked, joined;
    cudaCheck(cudaEventCreate(&forked));
    cudaCheck(cudaEventCreate(&joined));
    cudaCheck(cudaEventRecord(forked, left));
    cudaCheck(cudaStreamWaitEvent(right, forked));
    relax<<<1, 1, 0, left>>>(20000);
    relax<<<1, 1, 0, right>>>(30000);
    cudaCheck(cudaEventRecord(joined, right));
    cudaCheck(cudaStreamWaitEvent(left, joined));
    relax<<<1, 1, 0, left>>>(10000);
}

__attribute__((noinline)) void streams(bool as_graph)
{
    cudaStream_t left, right;
    cudaCheck(cudaStreamCreateWithFlags(&left, cudaStreamNonBlocking));
    cudaCheck(cudaStreamCreate(&right));
    if (as_graph)
        cudaCheck(cudaStreamBeginCapture(left, cudaStreamCaptureModeGlobal));
    fork_and_join(left, right);
    if (as_graph) {
        cudaGraph_t graph;
        cudaGraphExec_t runnable;
        cudaCheck(cudaStreamEndCapture(left, &graph));
        cudaCheck(cudaGraphInstantiate(&runnable, graph));
        cudaCheck(cudaGraphLaunch(runnable, left));
        cudaCheck(cudaGraphLaunch(runnable, left));
    }
    cudaCheck(cudaStreamSynchronize(left));
}

__attribute__((noinline)) void polling()
{
    relax<<<1, 1>>>(100000);
    long count = 0;
    while (cudaStreamQuery(0) == cudaErrorNotReady)
        count++;
    printf("%ld\n", count);
}

__attribute__((noinline)) void steps(int count, cudaStream_t stream = 0)
{
    for (int i = 0; i < count; i++) {
        relax<<<1, 1, 0, stream>>>(100);
        cudaCheck(cudaStreamSynchronize(stream));
    }
}

__attribute__((noinline)) void threads()
{
    std::vector<std::thread> team;
    for (int i = 0; i < 4; i++)
        team.emplace_back([] { steps(500, cudaStreamPerThread); });
    for (std::thread &thread : team)
        thread.join();
}

#ifdef WITH_MPI
// Rank 1's advect takes 40 ms a step, and the others' 2 ms.
__attribute__((noinline)) void ranks()
{
    int rank, *value, sum;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    cudaCheck(cudaMalloc(&value, sizeof *value));
    cudaCheck(cudaMemcpy(value, &rank, sizeof rank, cudaMemcpyHostToDevice));
    MPI_Barrier(MPI_COMM_WORLD);
    for (int step = 0; step < 25; step++) {
        physics::advect<<<1, 1>>>(rank == 1 ? 40000L : 2000L);
        increment<<<1, 1>>>(value);
        cudaFinish();
        cudaCheck(cudaMemcpy(&sum, value, sizeof sum, cudaMemcpyDeviceToHost));
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%d\n", sum);
    MPI_Finalize();
}
#endif

int main(int, char **argv)
{
    auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
    if (is("timed")) {
        timed();
    } else if (is("copies")) {
        copies();
    } else if (is("streams") || is("graph")) {
        streams(is("graph"));
    } else if (is("polling")) {
        polling();
    } else if (is("threads")) {
        threads();
    } else if (is("steps")) {
        steps(30000);
    } else if (is("reset")) {
        steps(3);
        cudaCheck(cudaDeviceReset());
        steps(2);
        cudaFinish();
    } else if (is("unfinished")) {
        steps(3);
        relax<<<1, 1>>>(1000000);
    } else if (is("killed")) {
        steps(10000);
        raise(SIGKILL);
    } else if (is("forking")) {
        steps(3);
        if (fork() == 0)
            exit(0);
        wait(NULL);
        steps(2);
#ifdef WITH_MPI
    } else if (is("ranks")) {
        ranks();
#endif
    } else {
        return 2;
    }
}
