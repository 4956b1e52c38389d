#include "analyzer/replay/arguments/accesses.h"

/* The samples of a call path share the time that the pools give it. */
static void samples_weigh(struct location *location)
{
    const struct call_tree *tree = &location->tree;
    const struct entry *entries = location->timeline.entries.items;
    g_autofree patan_time *times = g_new0(patan_time, tree->nodes.count);
    g_autofree uint32_t *counts = g_new0(uint32_t, tree->nodes.count);
    for (size_t i = 0; i + 1 < location->timeline.entries.count; i++)
        if (tree->nodes.items[entries[i].node].pool != NONE)
            times[entries[i].node] += entries[i + 1].time - entries[i].time;
    array_each (pool, &tree->pools) {
        for (uint32_t i = 0; i < pool->share_count; i++) {
            const struct portion *portion = &tree->shares.items[pool->first_share + i];
            times[portion->node] += (patan_time)((__int128)times[pool->node] * portion->samples / pool->samples);
        }
    }
    /* Summed samples have lost their addresses, so those that have one stand for them. */
    g_autofree bool *has_data = g_new0(bool, tree->nodes.count);
    array_each (sample, &location->samples)
        has_data[sample->node] |= sample->data != DATA_NOT_RECORDED;
    array_each (sample, &location->samples)
        if (has_data[sample->node] == (sample->data != DATA_NOT_RECORDED))
            counts[sample->node] += sample->count;
    array_each (sample, &location->samples) {
        if (has_data[sample->node] != (sample->data != DATA_NOT_RECORDED))
            continue;
        sample->weight = (patan_time)((__int128)times[sample->node] * sample->count / counts[sample->node]);
        counts[sample->node] -= sample->count;
        times[sample->node] -= sample->weight;
    }
}

static uint64_t line_of(const struct access *access)
{
    return access->seen.address / PATAN_CACHE_LINE;
}

struct indexing {
    struct trace *trace;
    bool weigh_all;
};

static void index_process(uint32_t rank, void *context)
{
    const struct indexing *indexing = context;
    struct process *process = &indexing->trace->processes.items[rank];
    for (uint32_t index = process->first_location; index < process->first_location + process->location_count; index++) {
        struct location *location = &indexing->trace->locations.items[index];
        if (location->samples.count && (indexing->weigh_all || location->accesses.count))
            samples_weigh(location);
        array_each (sample, &location->samples) {
            struct access *access = sample_access(location, sample);
            if (!access)
                continue;
            access->seen.location = index;
            access->seen.time = location->timeline.entries.items[sample->position].time;
            *array_push(&process->accesses) = access;
        }
    }
    array_sort(&process->accesses,
               line_of(*a) != line_of(*b) ? line_of(*a) < line_of(*b) : (*a)->seen.time < (*b)->seen.time);
    for (size_t i = 0; i < process->accesses.count; i++)
        process->accesses.items[i]->place = i;
}

void accesses_index(struct trace *trace, bool weigh_all, struct exchange *exchange)
{
    exchange_each_process(exchange, index_process, &(struct indexing){trace, weigh_all});
}

const patan_access *access_neighbour(const struct process *process, const struct access *access, int step)
{
    int64_t place = (int64_t)access->place + step;
    if (place < 0 || (size_t)place >= process->accesses.count ||
        line_of(process->accesses.items[place]) != line_of(access))
        return NULL;
    return &process->accesses.items[place]->seen;
}
