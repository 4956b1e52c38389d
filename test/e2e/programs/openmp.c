/* OpenMP with planted waits. The argument names the scenario. A tick is the unit of every sleep. */
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCENARIO static __attribute__((noinline)) void

static omp_lock_t ledger_lock;
static atomic_int arrivals;

static void ticks_sleep(int ticks)
{
    usleep(ticks * 150000);
}

static void arrivals_await(int count)
{
    while (arrivals < count)
        usleep(200);
}

/* Both threads call this. The late one sleeps once the other is about to wait, and prints how long that really was. */
static void wait_plant(const char *kind, int late_thread, int ticks)
{
    static _Atomic double start;
    if (omp_get_thread_num() != late_thread) {
        start = omp_get_wtime();
        return;
    }
    while (start == 0)
        usleep(200);
    ticks_sleep(ticks);
    printf("%s %f\n", kind, omp_get_wtime() - start);
    start = 0;
}

SCENARIO barriers(void)
{
#pragma omp parallel num_threads(2)
    {
        wait_plant("explicit", 0, 4);
#pragma omp barrier
        wait_plant("implicit", 1, 4);
    }
}

/* Thread 0 holds each lock first. */
SCENARIO locks(void)
{
    omp_init_lock(&ledger_lock);
#pragma omp parallel num_threads(2)
    {
        int first = omp_get_thread_num() == 0;
        arrivals_await(first ? 0 : 1);
        if (!first)
            wait_plant("lock", 0, 4);
        omp_set_lock(&ledger_lock);
        arrivals++;
        if (first)
            wait_plant("lock", 0, 4);
        omp_unset_lock(&ledger_lock);

        arrivals_await(first ? 2 : 3);
        if (!first)
            wait_plant("critical", 0, 4);
#pragma omp critical
        {
            arrivals++;
            if (first)
                wait_plant("critical", 0, 4);
        }
    }
}

/* Thread 1 has started each task before thread 0 waits for it, so thread 0 cannot run it. */
SCENARIO task_waits(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
#pragma omp task
        {
            arrivals++;
            wait_plant("taskwait", 1, 4);
        }
        arrivals_await(1);
        wait_plant("taskwait", 1, 4);
#pragma omp taskwait

#pragma omp taskgroup
        {
#pragma omp task
            {
                arrivals++;
                wait_plant("taskgroup", 1, 6);
            }
            arrivals_await(2);
            wait_plant("taskgroup", 1, 6);
        }
    }
}

SCENARIO waits(void)
{
    barriers();
    ticks_sleep(10);
    locks();
}

SCENARIO worksharing(void)
{
    omp_nest_lock_t nested;
    omp_init_nest_lock(&nested);
    omp_init_lock(&ledger_lock);
    omp_set_lock(&ledger_lock);
#pragma omp parallel num_threads(2)
    {
#pragma omp single
        ticks_sleep(2);
#pragma omp for schedule(dynamic) ordered
        for (int i = 0; i < 4; i++) {
#pragma omp ordered
            printf("%d ", i);
        }
        omp_set_nest_lock(&nested);
        omp_set_nest_lock(&nested);
        omp_unset_nest_lock(&nested);
        omp_unset_nest_lock(&nested);
        if (omp_get_thread_num() == 1 && omp_test_lock(&ledger_lock))
            abort();
    }
    omp_unset_lock(&ledger_lock);
}

SCENARIO teams(void)
{
    static const int sizes[] = {2, 4, 1, 3, 2};
    for (int i = 0; i < 5; i++) {
#pragma omp parallel num_threads(sizes[i])
        arrivals++;
    }
#pragma omp parallel if (arrivals < 0)
    {
#pragma omp barrier
        usleep(1);
    }
    omp_set_max_active_levels(2);
    double waited = 0;
    for (int i = 0; i < 3; i++) {
        double ends[2][2];
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
        {
            ticks_sleep(omp_get_thread_num());
            arrivals++;
            ends[omp_get_ancestor_thread_num(1)][omp_get_thread_num()] = omp_get_wtime();
        }
        waited += fabs(ends[0][1] - ends[0][0]) + fabs(ends[1][1] - ends[1][0]);
    }
    printf("arrivals %d\nnested %f\n", arrivals, waited);
}

static __attribute__((noinline)) int fibonacci(int n)
{
    if (n < 2)
        return n;
    int a = 0, b = 0;
#pragma omp task shared(a) if (n > 3)
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

SCENARIO tasks(void)
{
    int value = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskgroup
    {
#pragma omp task depend(out : value)
        value = fibonacci(15);
#pragma omp task depend(in : value)
        printf("%d\n", value);
    }
    printf("%d\n", fibonacci(5));
}

SCENARIO pinning(void)
{
#pragma omp parallel
    {
        cpu_set_t allowed;
        sched_getaffinity(0, sizeof allowed, &allowed);
#pragma omp for ordered schedule(static, 1)
        for (int i = 0; i < omp_get_num_threads(); i++) {
#pragma omp ordered
            for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
                if (CPU_ISSET(cpu, &allowed))
                    printf("thread %d may run on %d\n", i, cpu);
        }
    }
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "OMP_", 4) == 0 || strstr(*variable, "tracerec-libgomp"))
            puts(*variable);
}

SCENARIO death(void)
{
#pragma omp parallel num_threads(2)
#pragma omp master
#pragma omp task
    {
        ticks_sleep(1);
        abort();
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"waits", waits},          {"worksharing", worksharing}, {"teams", teams},
                     {"tasks", tasks},          {"pinning", pinning},         {"death", death},
                     {"task_waits", task_waits}};
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return 0;
}
