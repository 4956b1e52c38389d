#include "analyzer/replay/slicing.h"

#include "analyzer/model/during.h"

struct slicing slicing_even(const struct trace *trace, uint32_t count)
{
    struct stretch run = during_extent(trace);
    count = CLAMP(count, 1, MAX(run.until - run.from, 1));
    struct slicing slicing = {count, g_new(patan_time, count + 1)};
    for (uint32_t i = 0; i <= count; i++)
        slicing.bounds[i] = run.from + (patan_time)((__int128)(run.until - run.from) * i / count);
    return slicing;
}

/* The thread that marks the most. */
static const struct location *process_marker(const struct trace *trace, uint32_t rank)
{
    const struct location *marker = process_location(trace, rank, 0);
    for (uint32_t thread = 1; thread < trace->processes.items[rank].location_count; thread++)
        if (location_iteration_count(process_location(trace, rank, thread)) > location_iteration_count(marker))
            marker = process_location(trace, rank, thread);
    return marker;
}

/* Those in a gap are taken to be of equal length. */
static patan_time iteration_time(const struct location *location, uint64_t number)
{
    size_t index = array_count_leading(item, &location->iterations, item->total <= number);
    const struct iterations *marks = &location->iterations.items[index];
    size_t gap = array_count_leading(item, &location->gaps, item->first < marks->position);
    if (gap == location->gaps.count || location->gaps.items[gap].first != marks->position)
        return location->timeline.entries.items[marks->position].time;
    struct stretch times = gap_times(location, &location->gaps.items[gap]);
    uint64_t earlier = index ? marks[-1].total : 0;
    return times.from + (patan_time)((__int128)(times.until - times.from) * (2 * (number - earlier) + 1) /
                                     (2 * (marks->total - earlier)));
}

struct slicing slicing_by_iterations(const struct trace *trace, const struct network *network,
                                     struct slicing *by_process, uint32_t *per_slice)
{
    enum { MOST_ITERATION_SLICES = 200 };
    size_t most = 0, markers = 0;
    array_each (location, &trace->locations)
        most = MAX(most, location_iteration_count(location));
    most = network_max(network, (int64_t)most);
    if (!most)
        return (struct slicing){0};
    *per_slice = (most + MOST_ITERATION_SLICES - 1) / MOST_ITERATION_SLICES;
    uint32_t count = 1 + (most + *per_slice - 1) / *per_slice;
    struct stretch run = during_extent(trace);
    ARRAY(__int128) sums = {0};
    while (sums.count <= count)
        *array_push(&sums) = 0;
    for (uint32_t rank = 0; rank < trace->processes.count; rank++) {
        const struct location *marker = process_marker(trace, rank);
        if (!marker->iterations.count)
            continue;
        markers++;
        by_process[rank] = (struct slicing){count, g_new(patan_time, count + 1)};
        for (size_t i = 0; i <= count; i++) {
            size_t mark = (i - 1) * *per_slice;
            patan_time time = i == 0                                    ? run.from
                              : mark < location_iteration_count(marker) ? iteration_time(marker, mark)
                                                                        : run.until;
            sums.items[i] += by_process[rank].bounds[i] = CLAMP(time, run.from, run.until);
        }
    }
    markers = network_sum(network, (int64_t)markers);
    network_share(network, &sums);
    for (size_t i = count + 1; i < sums.count; i++)
        sums.items[i % (count + 1)] += sums.items[i];
    struct slicing mean = {count, g_new(patan_time, count + 1)};
    for (size_t i = 0; i <= count; i++)
        mean.bounds[i] = (patan_time)(sums.items[i] / (__int128)MAX(markers, 1));
    array_free(&sums);
    return mean;
}
