#include "analyzer/predict/what_if.h"

#include "analyzer/match/match.h"
#include "analyzer/model/stretches.h"
#include "analyzer/predict/narrowing.h"
#include "analyzer/predict/predictor.h"

/* What the samples of a pool are scaled to, so that their proportions can be finer than a sample. */
#define POOL_WEIGHT 0x1p20

static bool is_balanced(const struct scenarios *scenarios, uint32_t callpath)
{
    for (size_t balance = 0; balance < scenarios->balanced.count; balance++)
        if (scenarios->input->balances.items[balance].is_shared[callpath])
            return true;
    return false;
}

/* `growth` is the pool's predicted time over its recorded one. What the factors leave of that is due to balancing. */
static void pool_reweigh(struct portion *shares, const struct pool *pool, double growth, const struct call_tree *tree,
                         const struct scenarios *scenarios)
{
    double fixed = 0, balanced = 0;
    for (uint32_t i = 0; i < pool->share_count; i++) {
        uint32_t callpath = tree->nodes.items[shares[i].node].callpath;
        *(is_balanced(scenarios, callpath) ? &balanced : &fixed) += shares[i].samples * scenarios->factors[callpath][0];
    }
    double rebalanced = balanced ? MAX(growth * pool->samples - fixed, 0) : 0;
    if ((!balanced && fixed == pool->samples) || fixed + rebalanced == 0)
        return;
    for (uint32_t i = 0; i < pool->share_count; i++) {
        uint32_t callpath = tree->nodes.items[shares[i].node].callpath;
        double weight = shares[i].samples * scenarios->factors[callpath][0] *
                        (is_balanced(scenarios, callpath) ? rebalanced / balanced : 1);
        shares[i].samples = (uint32_t)(weight / (fixed + rebalanced) * POOL_WEIGHT);
    }
}

static void samples_predict(struct predicted_run *run, const struct scenarios *scenarios, const struct trace *trace,
                            uint32_t index)
{
    const struct location *location = &trace->locations.items[index];
    const struct call_tree *tree = &location->tree;
    const struct entry *entries = location->timeline.entries.items;
    const patan_time *times = run->times[index].items;
    g_autofree struct {
        patan_time recorded, predicted;
    } *sums = g_malloc0_n(tree->nodes.count, sizeof *sums);
    for (size_t i = 0; tree->pools.count && i + 1 < location->timeline.entries.count; i++) {
        sums[entries[i].node].recorded += entries[i + 1].time - entries[i].time;
        sums[entries[i].node].predicted += times[i + 1] - times[i];
    }
    array_each (share, &tree->shares)
        *array_push(&run->samples[index].shares) = *share;
    array_each (pool, &tree->pools)
        if (pool->share_count && sums[pool->node].recorded)
            pool_reweigh(run->samples[index].shares.items + pool->first_share, pool,
                         (double)sums[pool->node].predicted / (double)sums[pool->node].recorded, tree, scenarios);
}

/* The replay gave no length to the time that does not count. Both parts keep causes before effects, and so their sum
 * does. */
static void uncounted_time_restore(time_array *times, const struct trace *whole, struct span own)
{
    span_each (index, own) {
        for (size_t i = 0; i < times[index].count; i++) {
            patan_time time = trace_time(whole, index, i);
            times[index].items[i] += time - CLAMP(time, whole->during.from, whole->during.until);
        }
    }
}

bool predicted_run_make(struct predicted_run *run, const char *const *changes, const struct trace *trace,
                        const struct dependence_graph *graph, struct exchange *exchange, GError **error)
{
    *run = (struct predicted_run){g_new0(time_array, trace->locations.count),
                                  g_new0(struct predicted_samples, trace->locations.count),
                                  g_new0(bool, trace->tree.nodes.count), .own = exchange->locations};
    const struct trace *widened = trace_widen(trace);
    struct predictor predictor = predictor_new(widened, graph, exchange);
    struct scenarios scenarios = scenarios_new(&predictor.input);
    bool ok = scenario_add(&scenarios, changes, error);
    if (ok) {
        simulation_run(&scenarios, &run->prediction, run->times);
        uncounted_time_restore(run->times, widened, run->own);
        if (widened != trace)
            times_narrow(run->times, trace, widened, &scenarios);
        span_each (index, run->own)
            samples_predict(run, &scenarios, trace, index);
        run->has_cores = scenarios.has_cores[0];
        for (size_t callpath = 0; callpath < trace->tree.nodes.count; callpath++)
            run->is_removed[callpath] = scenarios.removed[callpath];
    }
    scenarios_free(&scenarios);
    predictor_free(&predictor);
    widened_trace_free(widened, trace);
    return ok;
}

/* A wait keeps its part of its stay. With enough cores there is none, and the recorded CPUs mean nothing. */
static void core_waits_predict(struct location *location, const patan_time *times, bool has_cores)
{
    if (has_cores) {
        location->core_waits.count = 0;
        location->facts.cpus = 0;
    }
    array_each (wait, &location->core_waits) {
        const struct entry *entry = &location->timeline.entries.items[wait->position];
        wait->time = core_wait_time(location, wait);
        if (wait->time > 0)
            wait->time = (patan_time)((__int128)wait->time * (times[wait->position + 1] - times[wait->position]) /
                                      (entry[1].time - entry->time));
    }
}

void predicted_run_apply(const struct predicted_run *run, struct trace *trace, struct exchange *exchange)
{
    span_each (index, run->own) {
        struct location *location = &trace->locations.items[index];
        g_assert(location->timeline.entries.count == run->times[index].count &&
                 location->tree.shares.count == run->samples[index].shares.count);
        core_waits_predict(location, run->times[index].items, run->has_cores);
        for (size_t i = 0; i < run->times[index].count; i++)
            location->timeline.entries.items[i].time = run->times[index].items[i];
        array_each (pool, &location->tree.pools) {
            pool->samples = 0;
            for (uint32_t i = pool->first_share; i < pool->first_share + pool->share_count; i++)
                pool->samples += (location->tree.shares.items[i] = run->samples[index].shares.items[i]).samples;
        }
    }
    /* A barrier that is gone keeps its visits, which take no time. */
    span_each (rank, exchange->processes) {
        struct records *records = &trace->processes.items[rank].records;
        array_drop(op, &records->collectives, run->is_removed[moment_callpath(trace, op->start)]);
        array_drop(sync, &records->syncs, run->is_removed[moment_callpath(trace, sync->call)]);
    }
    array_each (location, &trace->locations)
        location->remote_calls.count = 0;
    match_collectives(trace, exchange, NULL);
}

void predicted_run_free(struct predicted_run *run)
{
    span_each (index, run->own) {
        array_free(&run->times[index]);
        array_free(&run->samples[index].shares);
    }
    g_free(run->times);
    g_free(run->samples);
    g_free(run->is_removed);
}
