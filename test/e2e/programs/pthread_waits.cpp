/* The waits of pthread_waits.c, with the C++ library's classes. */
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <semaphore.h>
#include <shared_mutex>
#include <thread>
#ifdef WITH_MPI
#define OMPI_SKIP_MPICXX 1
#include <mpi.h>
#endif

#define STEP static __attribute__((noinline)) void

using Clock = std::chrono::steady_clock;

namespace shop
{
std::mutex queue_lock;
}

static std::unique_ptr<std::shared_timed_mutex> table_lock;
static pthread_barrier_t phase_end;
static sem_t may_wait, will_wait;
static bool is_filled;
static Clock::time_point wait_start;

static void waiter_begin()
{
    sem_wait(&may_wait);
    wait_start = Clock::now();
    sem_post(&will_wait);
}

static void waiter_delay(const char *kind)
{
    sem_post(&may_wait);
    sem_wait(&will_wait);
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    std::printf("%s %f\n", kind, std::chrono::duration<double>(Clock::now() - wait_start).count());
}

STEP hold_queue()
{
    const std::lock_guard<std::mutex> guard(shop::queue_lock);
    waiter_delay("mutex");
}

STEP want_queue()
{
    waiter_begin();
    const std::lock_guard<std::mutex> guard(shop::queue_lock);
}

template <typename Guard> STEP hold_table(const char *kind)
{
    sem_wait(&will_wait);
    const Guard guard(*table_lock);
    waiter_delay(kind);
}

template <typename Guard> STEP want_table()
{
    sem_post(&will_wait);
    waiter_begin();
    const Guard guard(*table_lock);
}

STEP produce(std::condition_variable &filled)
{
    waiter_delay("condition");
    {
        const std::lock_guard<std::mutex> guard(shop::queue_lock);
        is_filled = true;
    }
    filled.notify_all();
}

STEP consume(std::condition_variable &filled)
{
    waiter_begin();
    std::unique_lock<std::mutex> guard(shop::queue_lock);
    filled.wait_for(guard, std::chrono::minutes(1), [] { return is_filled; });
}

int main()
{
#ifdef WITH_MPI
    int provided;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
#endif
    using Reader = std::shared_lock<std::shared_timed_mutex>;
    using Writer = std::unique_lock<std::shared_timed_mutex>;
    std::condition_variable filled;
    table_lock = std::make_unique<std::shared_timed_mutex>();
    pthread_barrier_init(&phase_end, nullptr, 2);
    sem_init(&may_wait, 0, 0);
    sem_init(&will_wait, 0, 0);

    std::thread worker([&filled] {
        hold_queue();
        hold_table<Reader>("wrlock");
        hold_table<Writer>("rdlock");
        produce(filled);
        waiter_delay("barrier");
        pthread_barrier_wait(&phase_end);
        waiter_delay("join");
    });
    want_queue();
    want_table<Writer>();
    want_table<Reader>();
    consume(filled);
    waiter_begin();
    pthread_barrier_wait(&phase_end);
    waiter_begin();
    worker.join();
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
