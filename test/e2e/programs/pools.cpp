// Threads that idle while the main thread works alone, in a pool of TBB's or behind a future or a semaphore.
#include <chrono>
#include <future>
#include <semaphore.h>
#include <string>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

__attribute__((noinline)) static void compute(int milliseconds)
{
    auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
    while (std::chrono::steady_clock::now() < end)
        continue;
}

__attribute__((noinline)) static void serial_part()
{
    compute(600);
    asm("");
}

static void pool()
{
    tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 2);
    tbb::task_arena(2).execute([] {
        tbb::parallel_for(0, 20, [](int) { compute(10); });
        serial_part();
        tbb::parallel_for(0, 20, [](int) { compute(10); });
    });
}

int main(int, char **argv)
{
    std::string scenario = argv[1];
    if (scenario == "pool") {
        pool();
        return 0;
    }
    std::promise<void> promise;
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    std::thread worker([&] { scenario == "future" ? promise.get_future().wait() : (void)sem_wait(&semaphore); });
    serial_part();
    promise.set_value();
    sem_post(&semaphore);
    worker.join();
}
