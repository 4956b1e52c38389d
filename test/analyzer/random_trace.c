#include "random_trace.h"

#include <glib.h>
#include <stdbool.h>

enum { MAX_RANKS = 7, STEPS = 80 };

struct simulation {
    GRand *random;
    int ranks, requests;
    int now[MAX_RANKS];
    GString *scripts[MAX_RANKS];
};

static int draw(struct simulation *run, int bound)
{
    return g_rand_int_range(run->random, 0, bound);
}

/* A call that starts now and ends a little after `ready`; sometimes at that very moment, to provoke ties. */
G_GNUC_PRINTF(4, 5) static void call(struct simulation *run, int rank, int ready, const char *format, ...)
{
    int end = MAX(run->now[rank], ready) + draw(run, 4);
    g_string_append_printf(run->scripts[rank], "%d-%d ", run->now[rank], end);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(run->scripts[rank], format, arguments);
    va_end(arguments);
    g_string_append_c(run->scripts[rank], '\n');
    run->now[rank] = end;
}

static void compute(struct simulation *run)
{
    for (int rank = 0; rank < run->ranks; rank++)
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
    for (int rank = 0; rank < n; rank++) {
        sent[rank] = run->now[rank];
        call(run, rank, 0, "MPI_Isend isend to=%d req=%d", (rank + 1) % n, first);
    }
    compute(run);
    for (int rank = 0; rank < n; rank++) {
        posted[rank] = run->now[rank];
        call(run, rank, 0, "MPI_Irecv post req=%d", first + 1);
    }
    for (int rank = 0; rank < n; rank++)
        call(run, rank, MAX(sent[(rank + n - 1) % n], posted[(rank + 1) % n]),
             "MPI_Waitall irecv from=%d req=%d, done req=%d", (rank + n - 1) % n, first + 1, first);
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

char *random_trace_script(uint32_t seed, enum clocks clocks)
{
    static void (*const steps[])(struct simulation *) = {
        compute, compute, send_one, send_one, gather_in_rank_order, shift_around_ring, collective};
    struct simulation run = {.random = g_rand_new_with_seed(seed)};
    run.ranks = 2 + draw(&run, MAX_RANKS - 1);
    for (int rank = 0; rank < run.ranks; rank++) {
        run.scripts[rank] = g_string_new(NULL);
        call(&run, rank, 10, "MPI_Init");
    }
    for (int step = 0; step < STEPS; step++)
        steps[draw(&run, G_N_ELEMENTS(steps))](&run);

    GString *script = g_string_new("comm 1 0 1\n");
    int last = latest(&run, run.ranks);
    for (int rank = 0; rank < run.ranks; rank++) {
        call(&run, rank, last, "MPI_Finalize");
        int skew = clocks == TRUE_CLOCKS ? 0 : draw(&run, 3000) - 1500,
            drift = clocks == TRUE_CLOCKS ? 0 : draw(&run, 20000);
        g_string_append_printf(script, "rank %d node=%d skew=%d drift=%d\n0-%d main {\n%s}\n", rank,
                               clocks == SKEWED_RANKS ? 0 : rank, skew, drift, run.now[rank], run.scripts[rank]->str);
        g_string_free(run.scripts[rank], TRUE);
    }
    g_rand_free(run.random);
    return g_string_free(script, FALSE);
}
