/* Plants one wait of each kind, and prints how long each really was. With -DWITH_MPI, every rank does so. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define STEP static __attribute__((noinline)) void

enum { DELAY_US = 400000 };

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t *table_lock;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t phase_end;
static sem_t may_wait, will_wait;
static int is_filled;
static double wait_start;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Semaphores are not recorded, so they set the scene without adding waits. */
static void waiter_begin(void)
{
    sem_wait(&may_wait);
    wait_start = now();
    sem_post(&will_wait);
}

static void waiter_delay(const char *kind)
{
    sem_post(&may_wait);
    sem_wait(&will_wait);
    usleep(DELAY_US);
    printf("%s %f\n", kind, now() - wait_start);
}

STEP hold_queue(void)
{
    pthread_mutex_lock(&queue_lock);
    waiter_delay("mutex");
    pthread_mutex_unlock(&queue_lock);
}

STEP want_queue(void)
{
    waiter_begin();
    pthread_mutex_lock(&queue_lock);
    pthread_mutex_unlock(&queue_lock);
}

STEP hold_table(int (*lock)(pthread_rwlock_t *), const char *kind)
{
    sem_wait(&will_wait);
    lock(table_lock);
    waiter_delay(kind);
    pthread_rwlock_unlock(table_lock);
}

STEP want_table(int (*lock)(pthread_rwlock_t *))
{
    sem_post(&will_wait);
    waiter_begin();
    lock(table_lock);
    pthread_rwlock_unlock(table_lock);
}

STEP produce(void)
{
    waiter_delay("condition");
    pthread_mutex_lock(&queue_lock);
    is_filled = 1;
    pthread_mutex_unlock(&queue_lock);
    pthread_cond_signal(&filled);
}

STEP consume(void)
{
    waiter_begin();
    pthread_mutex_lock(&queue_lock);
    while (!is_filled)
        pthread_cond_wait(&filled, &queue_lock);
    pthread_mutex_unlock(&queue_lock);
}

static void *worker(void *unused)
{
    hold_queue();
    hold_table(pthread_rwlock_rdlock, "wrlock");
    hold_table(pthread_rwlock_wrlock, "rdlock");
    produce();
    waiter_delay("barrier");
    pthread_barrier_wait(&phase_end);
    waiter_delay("join");
    return unused;
}

int main(void)
{
#ifdef WITH_MPI
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
#endif
    table_lock = malloc(sizeof *table_lock);
    pthread_rwlock_init(table_lock, NULL);
    pthread_barrier_init(&phase_end, NULL, 2);
    sem_init(&may_wait, 0, 0);
    sem_init(&will_wait, 0, 0);

    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    want_queue();
    want_table(pthread_rwlock_wrlock);
    want_table(pthread_rwlock_rdlock);
    consume();
    waiter_begin();
    pthread_barrier_wait(&phase_end);
    waiter_begin();
    pthread_join(thread, NULL);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
