#include "analyzer/predict/narrowing.h"

#include "analyzer/model/stretches.h"

/* For each stretch, and for the end of the last: the earliest predicted time at which a rank begins it. */
static patan_time *starts_predict(const time_array *times, const struct trace *widened, const struct exchange *exchange)
{
    size_t count = widened->stretches.count;
    patan_time *starts = g_new(patan_time, count + 1);
    for (size_t i = 0; i <= count; i++) {
        struct stretch stretch = widened->stretches.items[MIN(i, count - 1)].widened;
        patan_time time = i < count ? stretch.from : stretch.until;
        starts[i] = INT64_MAX;
        span_each (index, exchange->locations) {
            const struct timeline *timeline = &widened->locations.items[index].timeline;
            if (widened->locations.items[index].info.thread || timeline->entries.count < 2)
                continue;
            uint32_t at = timeline_search(timeline, 0, timeline->entries.count - 2, time);
            const struct entry *entry = &timeline->entries.items[at];
            const patan_time *predicted = &times[index].items[at];
            if (entry->time <= time && time <= entry[1].time)
                starts[i] = MIN(starts[i], predicted[0] + (patan_time)((__int128)(predicted[1] - predicted[0]) *
                                                                       (time - entry->time) /
                                                                       MAX(entry[1].time - entry->time, 1)));
        }
    }
    network_reduce_each(exchange->network, starts, count + 1, REDUCE_MIN);
    for (size_t i = 0; i <= count; i++)
        if (starts[i] == INT64_MAX)
            starts[i] = i ? starts[i - 1] : widened->stretches.items[0].widened.from;
    return starts;
}

/* Within a stretch it is one function for all locations, which keeps every cause before its effect. */
static patan_time time_narrow(patan_time time, const struct common_stretch *stretch, const patan_time *start)
{
    double part_before = (double)(stretch->kept.from - stretch->widened.from) /
                         (double)MAX(stretch->widened.until - stretch->widened.from, 1);
    return start[0] + (patan_time)(part_before * (double)(start[1] - start[0])) +
           (patan_time)((double)(time - start[0]) / stretch_factor(stretch));
}

/* By call path: its predicted time in the stretches over its recorded one. */
static double *growths_measure(const patan_time *times, const struct location *widened,
                               const struct scenarios *scenarios)
{
    size_t count = scenarios->input->trace->tree.nodes.count;
    const struct entry *entries = widened->timeline.entries.items;
    double *growths = g_new0(double, count);
    g_autofree double *recorded = g_new0(double, count);
    for (size_t i = 0; i + 1 < widened->timeline.entries.count; i++) {
        growths[location_callpath(widened, i)] += (double)(times[i + 1] - times[i]);
        recorded[location_callpath(widened, i)] += (double)(entries[i + 1].time - entries[i].time);
    }
    for (size_t callpath = 0; callpath < count; callpath++)
        growths[callpath] =
            recorded[callpath] ? growths[callpath] / recorded[callpath] : scenarios->factors[callpath][0];
    return growths;
}

/* Sets the times between two that are known. Work changes as it does in the stretches, and other calls take the rest.
 */
static void gap_fill(patan_time *times, const struct location *location, const double *growths, size_t first,
                     size_t end)
{
    const struct entry *entries = location->timeline.entries.items;
    const struct call_node *nodes = location->tree.nodes.items;
    double sums[2] = {0}, room = (double)(times[end] - times[first]), so_far = 0;
#define IS_WORK(i) kind_is_work(nodes[entries[i].node].kind)
#define LENGTH(i) ((double)(entries[(i) + 1].time - entries[i].time) * growths[nodes[entries[i].node].callpath])
    for (size_t i = first; i < end; i++)
        sums[IS_WORK(i)] += LENGTH(i);
    double of_work = sums[0] > 0 && sums[1] <= room ? 1 : room / MAX(sums[1], 1);
    double of_others = MAX(room - of_work * sums[1], 0) / MAX(sums[0], 1);
    for (size_t i = first; i + 1 < end; i++) {
        so_far += LENGTH(i) * (IS_WORK(i) ? of_work : of_others);
        times[i + 1] = MIN(times[first] + (patan_time)so_far, times[end]);
    }
}

void times_narrow(time_array *all, const struct trace *trace, const struct trace *widened,
                  const struct scenarios *scenarios)
{
    if (trace->stretches.count <= 2)
        return;
    g_autofree patan_time *starts = starts_predict(all, widened, scenarios->input->exchange);
    span_each (index, scenarios->input->exchange->locations) {
        const struct location *location = &trace->locations.items[index];
        patan_time *times = all[index].items;
        g_autofree double *growths = growths_measure(times, &widened->locations.items[index], scenarios);
        for (size_t i = 0, known = 0; i < all[index].count; i++) {
            patan_time recorded = location->timeline.entries.items[i].time;
            if (!stretches_hold(trace, recorded) && i > 0 && i + 1 < all[index].count)
                continue;
            uint32_t at = stretches_search(trace, recorded);
            const struct common_stretch *stretch = &trace->stretches.items[at];
            /* A thread may begin or end in a gap. */
            patan_time time = time_narrow(times[i], stretch, &starts[at]) - MAX(stretch->kept.from - recorded, 0);
            times[i] = i ? MAX(time, times[known]) : time;
            if (i > known + 1)
                gap_fill(times, location, growths, known, i);
            known = i;
        }
    }
}
