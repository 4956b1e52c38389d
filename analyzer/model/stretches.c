#include "analyzer/model/stretches.h"

static bool gap_hides_calls(const struct location *location, struct gap gap)
{
    for (uint32_t i = gap.first; i < gap.end; i++) {
        const struct call_node *node = &location->tree.nodes.items[location->timeline.entries.items[i].node];
        if (node->callpath != OUTSIDE && node->kind != METRIC_COMP && node->kind != METRIC_OVERHEAD)
            return true;
    }
    return false;
}

/* What is left by chance between two gaps is too short to stand for them. Such slivers may outnumber the stretches. */
static void gaps_close_slivers(stretch_array *gaps)
{
    enum { SLIVER_PART = 32, FEWEST_STRETCHES = 16 };
    ARRAY(patan_time) lengths = {0};
    for (size_t i = 1; i < gaps->count; i++)
        *array_push(&lengths) = gaps->items[i].from - gaps->items[i - 1].until;
    array_sort(&lengths, *a > *b);
    for (size_t i = 1; i <= lengths.count; i++)
        if (gaps->items[i].from - gaps->items[i - 1].until <
            lengths.items[MIN(lengths.count / 2, FEWEST_STRETCHES)] / SLIVER_PART)
            gaps->items[i - 1].until = gaps->items[i].from;
    array_free(&lengths);
    gaps_unite(gaps, 1);
}

/* For how long a location has been in a runtime's call that goes on after the time. */
static patan_time call_age(const struct location *location, patan_time time)
{
    const struct timeline *timeline = &location->timeline;
    uint32_t at = timeline->entries.count ? timeline_search(timeline, 0, timeline->entries.count - 1, time) : 0;
    if (at + 1 >= timeline->entries.count || location_gap_at(location, at))
        return 0;
    uint32_t kind = location->tree.nodes.items[timeline->entries.items[at].node].kind;
    return kind >= METRIC_MPI && kind < METRIC_OVERHEAD ? time - timeline->entries.items[at].time : 0;
}

/*
 * A call across a stretch's edge often lacks its other side, and a replay would take its waiting for work. So both
 * edges move inwards, by the age of nearly all such calls. Moving each past its own would leave out the longest waits.
 */
static void gaps_add_margins(stretch_array *gaps, const struct trace *trace, const struct network *network)
{
    ARRAY(patan_time) ages = {0};
    array_of_zeros(&ages, gaps->count);
    for (size_t i = 1; i < gaps->count; i++) {
        array_each (location, &trace->locations) {
            patan_time age = call_age(location, gaps->items[i].from);
            if (age < gaps->items[i].from - gaps->items[i - 1].until)
                ages.items[i] = MAX(ages.items[i], age);
        }
    }
    network_reduce_each(network, ages.items, ages.count, REDUCE_MAX);
    array_sort(&ages, *a > *b);
    for (size_t i = 1; i < gaps->count; i++) {
        patan_time margin = MIN(ages.items[ages.count / 10], (gaps->items[i].from - gaps->items[i - 1].until) / 3);
        gaps->items[i - 1].until += margin;
        gaps->items[i].from -= margin;
    }
    array_free(&ages);
}

static double kept_part(const stretch_array *gaps, struct stretch phase)
{
    patan_time length = 0;
    array_each (gap, gaps)
        length += MAX(MIN(gap->until, phase.until) - MAX(gap->from, phase.from), 0);
    return 1 - (double)length / (double)MAX(phase.until - phase.from, 1);
}

static void stretch_add(struct trace *trace, patan_time from, patan_time until)
{
    *array_push(&trace->stretches) = (struct common_stretch){{from, until}, {from, until}};
}

/* The run's start and its end are not like the rest, and stand for no gap unless there is nothing else. */
static void stretches_lay_out(struct trace *trace, const stretch_array *gaps)
{
    struct stretch run = trace_extent(trace), phase = working_phase_bounds(trace);
    patan_time from = run.from;
    if (gaps->count == 1 && phase.from < gaps->items[0].from)
        stretch_add(trace, run.from, from = phase.from);
    array_each (gap, gaps) {
        stretch_add(trace, from, gap->from);
        from = gap->until;
    }
    if (gaps->count == 1 && from < phase.until) {
        stretch_add(trace, from, phase.until);
        from = phase.until;
    }
    stretch_add(trace, from, run.until);

    for (size_t i = 1, count = trace->stretches.count; count > 2 && i < count; i++) {
        struct common_stretch *before = &trace->stretches.items[i - 1], *after = before + 1;
        patan_time gap = after->kept.from - before->kept.until;
        before->widened.until += i == 1 ? 0 : i == count - 1 ? gap : gap / 2;
        after->widened.from = before->widened.until;
    }
}

void stretches_find(struct trace *trace, bool needs_all_calls, const struct network *network)
{
    stretch_array gaps = {0};
    array_each (location, &trace->locations) {
        array_each (gap, &location->gaps) {
            struct stretch times = gap_times(location, gap);
            if (times.from < times.until && (needs_all_calls || gap_hides_calls(location, *gap)))
                *array_push(&gaps) = times;
        }
    }
    gaps_unite(&gaps, 1);
    network_share(network, &gaps);
    gaps_unite(&gaps, 1);
    gaps_close_slivers(&gaps);
    if (gaps.count) {
        trace->kept_part = kept_part(&gaps, working_phase_bounds(trace));
        gaps_add_margins(&gaps, trace, network);
        stretches_lay_out(trace, &gaps);
    }
    array_free(&gaps);
}

static patan_time time_map(patan_time time, struct stretch from, struct stretch to, bool rounds_up)
{
    patan_time length = from.until - from.from;
    __int128 part = (__int128)(time - from.from) * (to.until - to.from);
    return to.from + (length ? (patan_time)((part + (rounds_up ? length - 1 : 0)) / length) : 0);
}

patan_time time_widen(const struct trace *trace, patan_time time)
{
    if (trace->stretches.count <= 2 || time < trace->stretches.items[0].kept.from ||
        time > array_last(&trace->stretches)->kept.until)
        return time;
    const struct common_stretch *stretch = &trace->stretches.items[stretches_search(trace, time)];
    return time_map(MAX(time, stretch->kept.from), stretch->kept, stretch->widened, false);
}

struct stretch stretch_narrow(const struct common_stretch *common, struct stretch widened)
{
    return (struct stretch){time_map(widened.from, common->widened, common->kept, true),
                            time_map(widened.until, common->widened, common->kept, true)};
}

static const struct trace *trace_retime(const struct trace *trace,
                                        patan_time (*retime)(const struct trace *, patan_time))
{
    struct trace *widened = g_memdup2(trace, sizeof *trace);
    widened->locations.items = g_memdup2(trace->locations.items, trace->locations.count * sizeof(struct location));
    array_each (location, &widened->locations) {
        __auto_type recorded = location->timeline.entries;
        location->timeline.entries = (__typeof__(recorded)){0};
        array_reserve(&location->timeline.entries, recorded.count);
        array_each (entry, &recorded)
            *array_push(&location->timeline.entries) =
                (struct entry){retime(trace, entry->time), entry->node, entry->kind};
        struct location_facts *facts = &location->facts;
        patan_time *times[] = {&facts->extent.from, &facts->extent.until, &facts->initialised, &facts->finalising};
        for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
            if (*times[i] != INT64_MIN && *times[i] != INT64_MAX)
                *times[i] = retime(trace, *times[i]);
    }
    return widened;
}

const struct trace *trace_widen(const struct trace *trace)
{
    return trace_is_estimated(trace) ? trace_retime(trace, time_widen) : trace;
}

static patan_time time_clamp(const struct trace *trace, patan_time time)
{
    return CLAMP(time, trace->during.from, trace->during.until);
}

const struct trace *trace_clamp(const struct trace *trace)
{
    return during_is_all(trace) ? trace : trace_retime(trace, time_clamp);
}

void widened_trace_free(const struct trace *widened, const struct trace *trace)
{
    if (widened == trace)
        return;
    array_each (location, &widened->locations)
        array_free(&location->timeline.entries);
    g_free(widened->locations.items);
    g_free((struct trace *)widened);
}
