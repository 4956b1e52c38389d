#include "analyzer/depend/stalls.h"

stretch_array stalls_of_team(const struct trace *trace, const struct process *process)
{
    stretch_array stalls = {0};
    for (uint32_t thread = 0; thread < process->location_count; thread++) {
        const struct location *location = &trace->locations.items[process->first_location + thread];
        array_each (wait, &location->core_waits) {
            patan_time time = location->memberships.count ? core_wait_time(location, wait) : 0;
            if (time <= 0)
                continue;
            patan_time until = location->timeline.entries.items[wait->position + 1].time;
            *array_push(&stalls) = (struct stretch){until - time, until};
        }
    }
    array_sort(&stalls, a->from < b->from);
    size_t kept = 0;
    array_each (stall, &stalls) {
        if (kept && stall->from <= stalls.items[kept - 1].until)
            stalls.items[kept - 1].until = MAX(stalls.items[kept - 1].until, stall->until);
        else
            stalls.items[kept++] = *stall;
    }
    stalls.count = kept;
    return stalls;
}

/* A fork, a barrier or a join needs every thread to run for a moment, which no record shows. */
static bool stay_needs_team(const struct location *location, const struct entry *entry)
{
    uint32_t kind = location->tree.nodes.items[entry->node].kind;
    return entry->node == OUTSIDE ? location->master != NONE : kind >= METRIC_OMP_TIME && kind < METRIC_PTHREAD_TIME;
}

stall_array stalls_find(const struct location *location, const stretch_array *of_team)
{
    stall_array stalls = {0};
    if (!location->core_waits.count && !(location->memberships.count && of_team->count))
        return stalls;
    const struct entry *entries = location->timeline.entries.items;
    size_t own = 0, first = 0;
    for (uint32_t position = 0; position + 1 < location->timeline.entries.count; position++) {
        patan_time from = entries[position].time, until = entries[position + 1].time, time = 0, shared = 0;
        if (own < location->core_waits.count && location->core_waits.items[own].position == position)
            time = core_wait_time(location, &location->core_waits.items[own++]);
        while (first < of_team->count && of_team->items[first].until <= from)
            first++;
        for (size_t i = first;
             i < of_team->count && of_team->items[i].from < until && stay_needs_team(location, &entries[position]); i++)
            shared += MIN(of_team->items[i].until, until) - MAX(of_team->items[i].from, from);
        if (MAX(time, shared) > 0)
            *array_push(&stalls) = (struct core_wait){MAX(time, shared), position};
    }
    return stalls;
}

patan_time stalls_sum(const stall_array *stalls, uint32_t begin, uint32_t end)
{
    patan_time sum = 0;
    for (size_t i = array_count_leading(stall, stalls, stall->position < begin);
         i < stalls->count && stalls->items[i].position < end; i++)
        sum += stalls->items[i].time;
    return sum;
}
