/* Constructs that GCC hands to libgomp in ways of its own. Each scenario prints what it has computed. */
#include <fenv.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SCENARIO static __attribute__((noinline)) void

static volatile size_t hundred = 100;

SCENARIO loops(void)
{
    size_t down = 0, count = hundred;
    int running = 0, prefixes[100], parts = 0, shared = 0;
#pragma omp parallel for schedule(guided) reduction(+ : down)
    for (size_t i = count; i > 0; i--)
        down += i;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < 100; i++)
        prefixes[i] = i;
#pragma omp parallel for reduction(inscan, + : running)
    for (int i = 0; i < 100; i++) {
        running += i;
#pragma omp scan inclusive(running)
        prefixes[i] = running;
    }
#pragma omp parallel sections reduction(+ : parts)
    {
        parts += 1;
#pragma omp section
        parts += 2;
    }
#pragma omp parallel reduction(+ : shared)
    {
        int own = 0;
#pragma omp single copyprivate(own)
        own = 21;
        shared += own;
    }
    printf("%zu %d %d %d\n", down, prefixes[99], parts, shared);
}

/* A thread's floating-point modes last from one region to the next, and so does a large stack. */
SCENARIO threads(void)
{
    volatile double one = 1;
    double thirds[2];
#pragma omp parallel
    fesetround(FE_UPWARD);
#pragma omp parallel
    {
        volatile char large[70 << 20];
        for (size_t i = sizeof large; i >= 4096; i -= 4096)
            large[i - 1] = 3;
        thirds[omp_get_thread_num()] = one / large[4095];
    }
    printf("%a %a\n", thirds[0], thirds[1]);
}

SCENARIO taskloops(void)
{
    long sum = 0, empty = 0, copied = 0;
    _Alignas(256) int table[50] = {[7] = 3};
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskloop reduction(+ : sum) num_tasks(10)
        for (size_t i = 1; i <= hundred; i++)
            sum += (long)i;
#pragma omp taskloop reduction(+ : empty)
        for (size_t i = 200; i < hundred; i++)
            empty++;
#pragma omp taskloop firstprivate(table) shared(copied) num_tasks(4) nogroup
        for (int i = 0; i < 4; i++) {
#pragma omp atomic
            copied += table[7]++ + (long)((uintptr_t)table % 256);
        }
    }
    printf("%ld %ld %ld\n", sum, empty, copied);
}

SCENARIO tasks(void)
{
    int total = 0, order = 0, table[50] = {5};
    omp_depend_t object;
#pragma omp depobj(object) depend(inout : order)
#pragma omp parallel reduction(task, + : total)
#pragma omp single
    {
        omp_event_handle_t plain = 0, with_copy = 0;
#pragma omp task in_reduction(+ : total) firstprivate(table)
        total += table[0]++;
#pragma omp task detach(plain) depend(out : order) shared(order)
        order = 1, omp_fulfill_event(plain);
#pragma omp task detach(with_copy) depend(depobj : object) firstprivate(table) shared(order)
        order = order * 10 + table[0], omp_fulfill_event(with_copy);
#pragma omp task if (0) depend(mutexinoutset : order) shared(order)
        order *= 10;
    }
    printf("%d %d %d\n", total, order, table[0]);
}

/* With OMP_CANCELLATION, the tasks that have not begun are dropped. */
SCENARIO cancellation(void)
{
    int late = 0;
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup
    {
#pragma omp task depend(out : late)
        {
            usleep(50000);
#pragma omp cancel taskgroup
        }
#pragma omp task depend(inout : late) shared(late)
        late++;
    }
    printf("%d\n", late);
}

SCENARIO league(void)
{
    int members = 0;
#pragma omp teams num_teams(3) reduction(+ : members)
#pragma omp parallel reduction(+ : members)
    members++;
    printf("%d\n", members);
}

/* As GCC before 4.9 started a region. */
void GOMP_parallel_start(void (*body)(void *), void *data, unsigned count);
void GOMP_parallel_end(void);

static void old_body(void *count)
{
#pragma omp critical
    ++*(int *)count;
}

SCENARIO old_calls(void)
{
    int count = 0;
    GOMP_parallel_start(old_body, &count, 2);
    old_body(&count);
    GOMP_parallel_end();
    printf("%d\n", count);
}

SCENARIO doacross(void)
{
    int sums[50] = {1};
#pragma omp parallel for ordered(1) schedule(static, 1)
    for (int i = 1; i < 50; i++) {
#pragma omp ordered depend(sink : i - 1)
        sums[i] = sums[i - 1] + 1;
#pragma omp ordered depend(source)
    }
    printf("%d\n", sums[49]);
}

int main(int argc, char **argv)
{
#define ROW(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {ROW(loops),        ROW(threads), ROW(taskloops), ROW(tasks),
                     ROW(cancellation), ROW(league),  ROW(old_calls), ROW(doacross)};
    omp_set_num_threads(2);
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenarios[i].run();
    return 0;
}
