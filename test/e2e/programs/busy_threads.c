/* busy_threads SCENARIO STEPS: threads that meet all the time, and work unevenly in between. */
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION static __attribute__((noinline)) void

static int steps;

FUNCTION work(int microseconds)
{
    for (double end = omp_get_wtime() + microseconds * 1e-6; omp_get_wtime() < end;)
        continue;
}

FUNCTION share(void)
{
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 3; i++)
        work(10 + 20 * i);
#pragma omp single nowait
    work(5);
#pragma omp barrier
#pragma omp single
    work(30);
#pragma omp for ordered schedule(static, 1) nowait
    for (int i = 0; i < 2; i++) {
#pragma omp ordered
        work(10);
    }
    work(3);
#pragma omp barrier
}

/* The workers sit out the second region, and are idle between the regions. */
FUNCTION regions(void)
{
    for (int step = 0; step < steps; step++) {
#pragma omp parallel
        work(omp_get_thread_num() == 0 ? 100 : 20);
        work(60);
#pragma omp parallel num_threads(1)
        work(40);
#pragma omp parallel
        share();
    }
    work(30000);
}

FUNCTION one_region(void)
{
#pragma omp parallel
    for (int step = 0; step < steps; step++) {
        work(omp_get_thread_num() == 1 ? 200 : 20);
        share();
    }
}

FUNCTION nested(void)
{
    omp_set_max_active_levels(2);
    for (int step = 0; step < steps / 20; step++) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
        work(omp_get_thread_num() == 0 ? 1000 : 100);
    }
}

FUNCTION divide(int depth)
{
    if (depth == 0) {
        work(20);
        return;
    }
#pragma omp task untied
    divide(depth - 1);
#pragma omp task
    divide(depth - 1);
#pragma omp taskwait
}

FUNCTION tasks(void)
{
#pragma omp parallel
#pragma omp single
    for (int step = 0; step < steps; step++) {
        work(50);
#pragma omp taskgroup
        {
#pragma omp task depend(out : steps)
            work(100);
#pragma omp task depend(in : steps)
            divide(2);
        }
#pragma omp taskloop num_tasks(3)
        for (int i = 0; i < 3; i++)
            work(10 + 40 * i);
    }
}

FUNCTION locks(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest_lock;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest_lock);
#pragma omp parallel
    for (int step = 0; step < steps; step++) {
#pragma omp critical
        work(100);
        omp_set_nest_lock(&nest_lock);
        omp_set_nest_lock(&nest_lock);
        work(20);
        omp_unset_nest_lock(&nest_lock);
        omp_unset_nest_lock(&nest_lock);
        if (!omp_test_lock(&lock))
            omp_set_lock(&lock);
        work(90);
        omp_unset_lock(&lock);
    }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static int items;

static void *consume(void *unused)
{
    for (int step = 0; step < steps; step++) {
        pthread_mutex_lock(&mutex);
        while (items == 0)
            pthread_cond_wait(&filled, &mutex);
        items--;
        pthread_mutex_unlock(&mutex);
        work(100);
        pthread_barrier_wait(&barrier);
    }
    work(5000);
    return unused;
}

FUNCTION pthreads(void)
{
    pthread_t consumer;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&consumer, NULL, consume, NULL);
    for (int step = 0; step < steps; step++) {
        work(150);
        pthread_mutex_lock(&mutex);
        items++;
        pthread_cond_signal(&filled);
        pthread_mutex_unlock(&mutex);
        pthread_barrier_wait(&barrier);
    }
    pthread_join(consumer, NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"regions", regions}, {"one_region", one_region}, {"nested", nested},
                     {"tasks", tasks},     {"locks", locks},           {"pthreads", pthreads}};
    for (size_t i = 0; argc == 3 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            steps = atoi(argv[2]);
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
