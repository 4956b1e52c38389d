/* The communication patterns. A step visits the ranks in an order in which each message is sent before it is received.
 */
#include <stdlib.h>

#include "run.h"

enum { STEPS_PER_REDUCTION = 10 };

static void residual_reduce(struct run *run, uint64_t step)
{
    if (step % STEPS_PER_REDUCTION == STEPS_PER_REDUCTION - 1)
        run_collective(run, ALLREDUCE, WORLD, 0, run->size);
}

/* A ring, as in test/bench/halo.c. */
static void halo_step(struct run *run, uint64_t step)
{
    for (int awaits = 0; awaits < 2; awaits++)
        for (uint32_t i = 0; i < run->size; i++) {
            const uint32_t peers[] = {(i ?: run->size) - 1, i + 1 < run->size ? i + 1 : 0};
            if (awaits) {
                rank_await_halos(run, &run->ranks[i], peers);
            } else {
                rank_compute(run, &run->ranks[i]);
                rank_post_halos(run, &run->ranks[i], peers);
            }
        }
    residual_reduce(run, step);
}

/* Sweeps over a square grid, from two opposite corners in turn. The last row may be short. */
static void wavefront_step(struct run *run, uint64_t step)
{
    int64_t size = run->size, width = 1, forward = step % 2 ? -1 : 1;
    while (width * width < size)
        width++;
    const int64_t strides[] = {forward, forward * width};
    for (int64_t i = forward > 0 ? 0 : size - 1; i >= 0 && i < size; i += forward) {
        for (int axis = 0; axis < 2; axis++) {
            int64_t peer = i - strides[axis];
            if (peer >= 0 && peer < size && (axis || peer / width == i / width))
                rank_receive(run, &run->ranks[i], peer, run->ranks[peer].sent[axis]);
        }
        rank_compute(run, &run->ranks[i]);
        for (int axis = 0; axis < 2; axis++) {
            int64_t peer = i + strides[axis];
            if (peer >= 0 && peer < size && (axis || peer / width == i / width))
                run->ranks[i].sent[axis] = rank_send(run, &run->ranks[i], peer);
        }
    }
    residual_reduce(run, step);
}

struct answer {
    uint64_t sent;
    uint32_t worker;
};

static int answer_compare(const void *first, const void *second)
{
    const struct answer *a = first, *b = second;
    return a->sent != b->sent ? (a->sent > b->sent) - (a->sent < b->sent) : (int)(a->worker - b->worker);
}

/* Rank 0 hands each of the others a task, and takes the answers as they come. */
static void master_worker_step(struct run *run, G_GNUC_UNUSED uint64_t step)
{
    struct rank *master = run->ranks;
    g_autofree struct answer *answers = g_new(struct answer, run->size);
    rank_compute(run, master);
    for (uint32_t i = 1; i < run->size; i++) {
        rank_receive(run, &run->ranks[i], 0, rank_send(run, master, i));
        rank_compute(run, &run->ranks[i]);
        answers[i] = (struct answer){rank_send(run, &run->ranks[i], 0), i};
    }
    qsort(answers + 1, run->size - 1, sizeof *answers, answer_compare);
    for (uint32_t i = 1; i < run->size; i++)
        rank_receive(run, master, answers[i].worker, answers[i].sent);
}

/* Each kind in turn. The all-to-all is within rows, and the others are on the world. */
static void collectives_step(struct run *run, uint64_t step)
{
    static const enum site calls[] = {BCAST, ALLTOALL, REDUCE, ALLREDUCE, BARRIER};
    enum site call = calls[step % G_N_ELEMENTS(calls)];
    for (uint32_t i = 0; i < run->size; i++)
        rank_compute(run, &run->ranks[i]);
    if (call != ALLTOALL)
        run_collective(run, call, WORLD, 0, run->size);
    for (uint32_t first = 0; call == ALLTOALL && first < run->size; first += ROW_LENGTH)
        run_collective(run, call, FIRST_ROW + first / ROW_LENGTH, first, MIN(ROW_LENGTH, run->size - first));
}

pattern_step *pattern_find(const char *name)
{
    return g_str_equal(name, "halo")            ? halo_step
           : g_str_equal(name, "wavefront")     ? wavefront_step
           : g_str_equal(name, "master-worker") ? master_worker_step
           : g_str_equal(name, "collectives")   ? collectives_step
                                                : NULL;
}
