#include "analyzer/predict/core_floor.h"

#include <math.h>

#include "analyzer/model/during.h"
#include "analyzer/predict/runners.h"

static double host_capacity(const struct host *host)
{
    double cpus = cpu_set_count(&host->cpus);
    return host->cpu_limit ? MIN(host->cpu_limit, cpus) : cpus;
}

static bool cpus_are_scarce(const struct placement *placement)
{
    bool are_scarce = false;
    array_each (host, &placement->hosts) {
        are_scarce |= host->thread_count > host_capacity(host);
        array_each (binding, &host->bindings)
            are_scarce |= binding->locations.count > cpu_set_count(binding->cpus);
    }
    return are_scarce;
}

/* Spinning in MPI or at a barrier takes CPU time too, but a better run need not. */
static patan_time *work_measure(const struct trace *trace, const struct location *location, struct stretch phase)
{
    const struct entry *entries = location->timeline.entries.items;
    patan_time *work = g_new0(patan_time, location->tree.nodes.count), total = 0;
    /* The CPU time is that of the whole run. */
    g_autofree patan_time *uncounted = g_new0(patan_time, location->tree.nodes.count);
    for (size_t i = 0; i + 1 < location->timeline.entries.count; i++) {
        struct stretch stay = {entries[i].time, entries[i + 1].time};
        work[entries[i].node] += MAX(MIN(stay.until, phase.until) - MAX(stay.from, phase.from), 0);
        uncounted[entries[i].node] += stay.until - stay.from - during_length(trace, stay);
    }
    for (uint32_t node = 0; node < location->tree.nodes.count; node++) {
        if (location->tree.nodes.items[node].kind != METRIC_COMP || node_is_off_cpu(trace, &location->tree, node))
            work[node] = uncounted[node] = 0;
        total += node_work(&location->tree, node, work[node] + uncounted[node]);
        work[node] = node_work(&location->tree, node, work[node]);
    }
    for (uint32_t node = 0; total > MAX(location->facts.cpu_time, 0) && node < location->tree.nodes.count; node++)
        work[node] = (patan_time)((__int128)work[node] * location->facts.cpu_time / total);
    return work;
}

struct core_floor core_floor_new(const struct trace *trace, const struct span *own)
{
    struct core_floor floor = {placement_find(trace), working_phase_bounds(trace), NULL};
    if (cpus_are_scarce(&floor.placement)) {
        floor.work = g_new0(patan_time *, own->end + 1);
        span_each (index, *own)
            floor.work[index] = work_measure(trace, &trace->locations.items[index], floor.phase);
    }
    return floor;
}

void core_floor_free(struct core_floor *floor, const struct span *own)
{
    for (uint32_t index = own->first; floor->work && index < own->end; index++)
        g_free(floor->work[index]);
    g_free(floor->work);
    placement_free(&floor->placement);
}

/* By lane. Work that is balanced may move to any thread. */
struct load {
    int64_t fixed[MOST_LANES], movable[MOST_LANES];
};

static void load_add(struct load *load, const struct scenarios *scenarios, const struct runner *runner, uint32_t index)
{
    const double most = 0x1p62 / (double)scenarios->input->trace->locations.count;
    const patan_time *work = scenarios->input->floor.work[index];
    double all[MOST_LANES] = {0}, movable[MOST_LANES] = {0};
    for (size_t node = 0; node < scenarios->input->trace->locations.items[index].tree.nodes.count; node++) {
        const struct node_change *change = runner->stays.changes[node];
        for (unsigned lane = 0; work[node] && lane < scenarios->count; lane++) {
            all[lane] += (double)work[node] * (1 + (change ? change->growth[lane] : 0));
            for (uint32_t i = 0; change && i < change->shared_count; i++)
                movable[lane] += (double)work[node] * change->shared[i].weights[lane];
        }
    }
    for (unsigned lane = 0; lane < scenarios->count; lane++) {
        load->fixed[lane] += llround(CLAMP(all[lane] - movable[lane], 0, most));
        load->movable[lane] += llround(CLAMP(movable[lane], 0, most));
    }
}

static double floor_of_lane(const struct placement *placement, const struct load *loads, unsigned lane)
{
    double floor = 0, all = 0, capacity = 0;
    array_each (host, &placement->hosts) {
        double fixed = 0;
        array_each (binding, &host->bindings) {
            const struct load *load = loads++;
            floor = MAX(floor, (double)load->fixed[lane] / cpu_set_count(binding->cpus));
            fixed += (double)load->fixed[lane];
            all += (double)load->fixed[lane] + (double)load->movable[lane];
        }
        floor = MAX(floor, fixed / host_capacity(host));
        capacity += host_capacity(host);
    }
    return MAX(floor, all / capacity);
}

void core_floor_limit(const struct scenarios *scenarios, const struct runner *runners, patan_time *most_gains)
{
    const struct core_floor *floor = &scenarios->input->floor;
    const struct exchange *exchange = scenarios->input->exchange;
    for (unsigned lane = 0; lane < scenarios->count; lane++)
        most_gains[lane] = INT64_MAX;
    if (!floor->work)
        return;
    ARRAY(struct load) loads = {0};
    array_each (host, &floor->placement.hosts) {
        array_each (binding, &host->bindings) {
            *array_push(&loads) = (struct load){0};
            array_each (index, &binding->locations)
                if (exchange_owns(exchange, *index))
                    load_add(array_last(&loads), scenarios, &runners[*index], *index);
        }
    }
    network_reduce_each(exchange->network, (int64_t *)loads.items, loads.count * 2 * MOST_LANES, REDUCE_SUM);
    g_assert(loads.items);
    double duration = (double)(floor->phase.until - floor->phase.from);
    for (unsigned lane = 0; lane < scenarios->count; lane++)
        if (!scenarios->has_cores[lane])
            most_gains[lane] = llround(MAX(duration - floor_of_lane(&floor->placement, loads.items, lane), 0));
    array_free(&loads);
}
