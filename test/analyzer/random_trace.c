#include "random_trace.h"

#include <glib.h>
#include <stdbool.h>

enum { MAX_RANKS = 7, STEPS = 80, THREADS = 3 };

struct simulation {
    GRand *random;
    int ranks, requests;
    int now[MAX_RANKS];
    GString *scripts[MAX_RANKS];
    const int *percentages; /* NULL without threads. */
    GString *workers[MAX_RANKS][THREADS];
    int locks[MAX_RANKS], tasks;
};

static int draw(struct simulation *run, int bound)
{
    return g_rand_int_range(run->random, 0, bound);
}

/* A call that starts now and ends a little after `ready`; sometimes at that very moment, to provoke ties. For a run
 * that is to be predicted exactly, all transfers take equally long. */
G_GNUC_PRINTF(4, 5) static void call(struct simulation *run, int rank, int ready, const char *format, ...)
{
    int end = MAX(run->now[rank], ready) + (run->percentages ? ready > 0 : draw(run, 4));
    g_string_append_printf(run->scripts[rank], "%d-%d ", run->now[rank], end);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(run->scripts[rank], format, arguments);
    va_end(arguments);
    g_string_append_c(run->scripts[rank], '\n');
    run->now[rank] = end;
}

/* Appends some work, and returns its end. A change scales whole nanoseconds. */
static int work(struct simulation *run, GString *script, int now)
{
    int kind = draw(run, 3), end = now + (1 + draw(run, 50)) * 4 * run->percentages[kind] / 100;
    g_string_append_printf(script, "%d-%d work%d\n", now, end, kind);
    return end;
}

/* Each thread works, takes a lock in the order of their numbers, and works again. */
static void team_work(struct simulation *run, GString *const *bodies, int *now, int *order)
{
    for (int thread = 0, released = 0; thread < THREADS; thread++) {
        int enter = work(run, bodies[thread], now[thread]), acquired = MAX(enter, released) + 1 + draw(run, 4);
        g_string_append_printf(bodies[thread], "%d-%d omp_set_lock acquire order=%d\n", enter, acquired, ++*order);
        released = work(run, bodies[thread], acquired);
        g_string_append_printf(bodies[thread], "%d-%d omp_unset_lock release order=%d at=%d\n", released, released + 1,
                               *order, released);
        now[thread] = work(run, bodies[thread], released + 1);
    }
}

/* The master creates a task, which the last thread runs, and waits for it. */
static void team_run_task(struct simulation *run, GString *const *bodies, int *now)
{
    int created = now[0], start = MAX(now[THREADS - 1], created) + 1, task = ++run->tasks;
    g_string_append_printf(bodies[0], "%d spawn task=%d\n", created, task);
    g_autoptr(GString) body = g_string_new(NULL);
    int done = work(run, body, start);
    g_string_append_printf(bodies[THREADS - 1],
                           "%d-%d $taskwait { %d switch task=%d; %d-%d $task { %s }; %d complete task=%d, switch }\n",
                           now[THREADS - 1], done, start, task, start, done, body->str, done, task);
    now[THREADS - 1] = done;
    int enter = work(run, bodies[0], created);
    now[0] = MAX(enter, done) + 1;
    g_string_append_printf(bodies[0], "%d-%d $taskwait\n", enter, now[0]);
}

static void parallel_region(struct simulation *run)
{
    int rank = draw(run, run->ranks), fork = run->now[rank], enter[THREADS], now[THREADS], last = 0, join = 0;
    GString *bodies[THREADS];
    for (int thread = 0; thread < THREADS; thread++) {
        bodies[thread] = g_string_new(NULL);
        now[thread] = enter[thread] = fork + draw(run, 4);
    }
    team_work(run, bodies, now, &run->locks[rank]);
    if (draw(run, 2))
        team_run_task(run, bodies, now);
    for (int thread = 0; thread < THREADS; thread++)
        last = MAX(last, now[thread]);
    for (int thread = THREADS; thread-- > 0;) {
        int leave = last + 1 + draw(run, 4);
        join = MAX(join, leave);
        g_string_append_printf(thread ? run->workers[rank][thread] : run->scripts[rank],
                               "%d %sbegin; %d-%d $parallel { %s %d-%d $ibarrier }; %d end\n",
                               thread ? enter[thread] : fork, thread ? "" : "fork, ", enter[thread], leave,
                               bodies[thread]->str, now[thread], leave, leave);
        g_string_free(bodies[thread], TRUE);
    }
    run->now[rank] = join + 1;
    g_string_append_printf(run->scripts[rank], "%d join\n", run->now[rank]);
}

static void compute(struct simulation *run)
{
    for (int rank = 0; run->percentages && rank < run->ranks; rank++)
        run->now[rank] = work(run, run->scripts[rank], run->now[rank]);
    for (int rank = 0; !run->percentages && rank < run->ranks; rank++)
        if (draw(run, 3))
            call(run, rank, run->now[rank] + draw(run, 200), "work%d", draw(run, 3));
}

static void send_one(struct simulation *run)
{
    int from = draw(run, run->ranks), to = (from + 1 + draw(run, run->ranks - 1)) % run->ranks, tag = draw(run, 2);
    int sent = run->now[from];
    bool synchronous = draw(run, 2);
    if (draw(run, 4) == 0)
        call(run, to, sent, "MPI_Probe found from=%d tag=%d", from, tag);
    call(run, from, synchronous ? run->now[to] : 0, "MPI_%s send to=%d tag=%d", synchronous ? "Ssend" : "Send", to,
         tag);
    call(run, to, sent, "MPI_Recv recv from=%d tag=%d", from, tag);
}

static void gather_in_rank_order(struct simulation *run)
{
    for (int rank = 1; rank < run->ranks; rank++) {
        call(run, 0, run->now[rank], "MPI_Recv recv from=%d", rank);
        call(run, rank, 0, "MPI_Send send to=0");
    }
}

static void shift_around_ring(struct simulation *run)
{
    int posted[MAX_RANKS], sent[MAX_RANKS], first = run->requests += 2, n = run->ranks;
    /* A replay must be able to tell that these sends wait for their receives. */
    const char *size = run->percentages ? " bytes=1000000" : "";
    for (int rank = 0; rank < n; rank++) {
        sent[rank] = run->now[rank];
        call(run, rank, 0, "MPI_Isend isend to=%d req=%d%s", (rank + 1) % n, first, size);
    }
    compute(run);
    for (int rank = 0; rank < n; rank++) {
        posted[rank] = run->now[rank];
        call(run, rank, 0, "MPI_Irecv post req=%d", first + 1);
    }
    for (int rank = 0; rank < n; rank++)
        call(run, rank, MAX(sent[(rank + n - 1) % n], posted[(rank + 1) % n]),
             "MPI_Waitall irecv from=%d req=%d%s, done req=%d", (rank + n - 1) % n, first + 1, size, first);
}

static int latest(const struct simulation *run, int count)
{
    int last = 0;
    for (int rank = 0; rank < count; rank++)
        last = MAX(last, run->now[rank]);
    return last;
}

/* On the world, or on communicator 1, which has its first two ranks. */
static void collective(struct simulation *run)
{
    int comm = draw(run, 3) == 0, size = comm ? 2 : run->ranks, root = draw(run, size), kind = draw(run, 5);
    int last = latest(run, size), root_begin = run->now[root];
    for (int rank = size; rank-- > 0;) {
        if (kind == 0)
            call(run, rank, last, "MPI_Barrier barrier comm=%d", comm);
        else if (kind == 1)
            call(run, rank, last, "MPI_Allreduce allreduce comm=%d", comm);
        else if (kind == 2)
            call(run, rank, root_begin, "MPI_Bcast bcast comm=%d root=%d", comm, root);
        else if (kind == 3)
            call(run, rank, rank == root ? last : 0, "MPI_Reduce reduce comm=%d root=%d", comm, root);
        else
            call(run, rank, latest(run, rank + 1), "MPI_Scan scan comm=%d", comm);
    }
}

static char *script_make(uint32_t seed, enum clocks clocks, const int *percentages)
{
    static void (*const steps[])(struct simulation *) = {
        compute, compute, send_one, send_one, gather_in_rank_order, shift_around_ring, collective, parallel_region};
    struct simulation run = {.random = g_rand_new_with_seed(seed), .percentages = percentages};
    run.ranks = 2 + draw(&run, MAX_RANKS - 1);
    for (int rank = 0; rank < run.ranks; rank++) {
        run.scripts[rank] = g_string_new(NULL);
        for (int thread = 1; thread < THREADS; thread++)
            run.workers[rank][thread] = g_string_new(NULL);
        call(&run, rank, 10, "MPI_Init");
    }
    for (int step = 0; step < STEPS; step++)
        steps[draw(&run, G_N_ELEMENTS(steps) - !percentages)](&run);

    GString *script = g_string_new("comm 1 0 1\n");
    int last = latest(&run, run.ranks);
    for (int rank = 0; rank < run.ranks; rank++) {
        call(&run, rank, last, "MPI_Finalize");
        int skew = clocks == TRUE_CLOCKS ? 0 : draw(&run, 3000) - 1500,
            drift = clocks == TRUE_CLOCKS ? 0 : draw(&run, 20000);
        g_string_append_printf(script, "rank %d node=%d skew=%d drift=%d\n0-%d main {\n%s}\n", rank,
                               clocks == SKEWED_RANKS ? 0 : rank, skew, drift, run.now[rank], run.scripts[rank]->str);
        g_string_free(run.scripts[rank], TRUE);
        for (int thread = 1; thread < THREADS; thread++) {
            if (run.workers[rank][thread]->len)
                g_string_append_printf(script, "rank %d thread=%d\n%s", rank, thread, run.workers[rank][thread]->str);
            g_string_free(run.workers[rank][thread], TRUE);
        }
    }
    g_rand_free(run.random);
    return g_string_free(script, FALSE);
}

char *random_trace_script(uint32_t seed, enum clocks clocks)
{
    return script_make(seed, clocks, NULL);
}

char *random_hybrid_script(uint32_t seed, const int percentages[static 3])
{
    return script_make(seed, TRUE_CLOCKS, percentages);
}
