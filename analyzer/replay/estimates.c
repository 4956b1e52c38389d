#include "analyzer/replay/estimates.h"

#include <math.h>

#include "analyzer/model/detection.h"
#include "analyzer/support/text.h"

/* The stretches on one side of a gap are taken, from the nearest, until they have so many calls of the path. */
enum { FEWEST_CALLS = 16 };

/* ---- Which calls are measured ---- */

enum { CALL_LACKS_PARTNER = 1, CALL_HAS_DETECTION = 2 };

static void calls_mark(char *marks, bool *is_exact, const struct location *location, const packet_array *detections,
                       const struct catalog *catalog)
{
    const struct records *records = &location->records;
#define MARK(array, condition, position)                                  \
    array_each (record, array)                                            \
        if ((condition) && (position) < location->timeline.entries.count) \
    marks[position] = CALL_LACKS_PARTNER
    MARK(&records->receives, record->peer != NONE && record->send.location == NONE, record->completion.position);
    MARK(&records->probes, record->found.send.location == NONE, record->call.position);
    MARK(&records->collectives, !record->matched, record->completion.position);
    MARK(&records->rma_calls, !record->in_epoch, record->call.position);
    MARK(&location->unmeasured, true, *record);
    array_each (packet, detections) {
        packet_each (const struct detection, detection, packet) {
            marks[detection->position] |= CALL_HAS_DETECTION;
            if (!is_exact[detection->metric] && !catalog_has_trait(catalog, detection->metric, TRAIT_WAITING))
                is_exact[detection->metric] = location_gap_at(location, detection->position);
        }
    }
}

/*
 * A wait ends shortly before its call does. So choosing calls by their ends favours neither long nor short ones, and
 * their causes are in the same stretch. One that outlasts a stretch counts too, if its cause has been seen.
 */
static bool stay_is_measured(const struct trace *trace, struct stretch stay, char marks)
{
    if (stretches_hold(trace, stay.until - (stay.from < stay.until)) && stretches_hold(trace, stay.until) &&
        !(marks & CALL_LACKS_PARTNER))
        return true;
    struct stretch next = trace->stretches.items[stretches_search(trace, stay.from)].kept;
    return marks == CALL_HAS_DETECTION && next.from <= stay.until && stay.until - stay.from >= next.until - next.from;
}

void measured_calls_find(struct measured_calls *measured, const struct trace *trace, const struct location *location,
                         const packet_array *detections, const struct catalog *catalog)
{
    const struct entry *entries = location->timeline.entries.items;
    size_t count = location->timeline.entries.count, stretch_count = trace->stretches.count;
    *measured = (struct measured_calls){.slicing = {stretch_count, g_new0(patan_time, stretch_count + 1)}};
    for (size_t i = 1; i < stretch_count; i++) {
        patan_time until = trace->stretches.items[i - 1].kept.until;
        measured->slicing.bounds[i] = until + (trace->stretches.items[i].kept.from - until + 1) / 2;
    }
    measured->sums = sum_table_new(catalog, location->tree.nodes.count, &measured->slicing);
    array_of_zeros(&measured->is_measured, count + 1);
    char *marks = measured->is_measured.items;
    measured->is_exact = g_new0(bool, catalog->metrics.count);
    calls_mark(marks, measured->is_exact, location, detections, catalog);
    g_autofree char *marks_by_node = g_new0(char, location->tree.nodes.count);
    size_t gap = 0;
    for (size_t first = 0, end = 1; end < count; first = end++) {
        uint32_t node = entries[first].node;
        while (gap < location->gaps.count && location->gaps.items[gap].end <= first)
            gap++;
        size_t last = gap < location->gaps.count ? location->gaps.items[gap].first : count - 1;
        while (end < last && entries[end].kind == ENTRY_MARK && entries[end].node == node)
            end++;
        if (entries[first].kind == ENTRY_ENTER || marks[first])
            marks_by_node[node] = marks[first];
        struct stretch stay = {entries[first].time, entries[end].time};
        bool is_measured = first < last && stay_is_measured(trace, stay, marks_by_node[node]);
        memset(marks + first, is_measured, end - first);
        if (!is_measured)
            continue;
        sum_table_add_time(&measured->sums, METRIC_TIME, node, stay);
        sum_table_add(&measured->sums, METRIC_VISITS, node, entries[first].kind == ENTRY_ENTER);
    }
    array_each (poll, &location->records.polls)
        if (marks[poll->call.position])
            sum_table_add(&measured->sums, METRIC_VISITS,
                          sum_table_seek_call(&measured->sums, location, poll->call.position), poll->count - 1);
}

/* ---- The others ---- */

/* Of one node, before the stretch of that index. It was spent evenly, or within one slice. */
struct unmeasured {
    uint32_t node, stretch;
    patan_time time;
    int64_t visits;
    struct stretch when;
};

typedef ARRAY(struct unmeasured) unmeasured_array;

static bool is_cut(const struct trace *trace, struct stretch when)
{
    patan_time counted = during_length(trace, when);
    return counted > 0 && counted < when.until - when.from;
}

static patan_time counted_time(const struct trace *trace, const struct unmeasured *first, const struct unmeasured *end)
{
    patan_time time = 0;
    for (const struct unmeasured *stay = first; stay < end; stay++)
        time += (patan_time)amount_within(stay->time, stay->when, trace->during);
    return time;
}

static unmeasured_array unmeasured_list(const struct measured_calls *measured, const struct trace *trace,
                                        const struct location *location, struct slice_cursor cursor)
{
    const struct entry *entries = location->timeline.entries.items;
    unmeasured_array list = {0};
    g_autofree uint32_t *open_by_node = g_new0(uint32_t, location->tree.nodes.count); /* An index + 1. */
    size_t next = 0, sum = 0;
    for (uint32_t i = 0; i + 1 < location->timeline.entries.count; i++) {
        uint32_t node = entries[i].node;
        if (measured->is_measured.items[i] || node == OUTSIDE ||
            trace->tree.nodes.items[location_callpath(location, i)].is_excluded)
            continue;
        while (next < location->gaps.count && location->gaps.items[next].end <= i)
            next++;
        const struct gap *gap =
            next < location->gaps.count && location->gaps.items[next].first <= i ? &location->gaps.items[next] : NULL;
        struct stretch when = gap ? gap_times(location, gap) : (struct stretch){entries[i].time, entries[i + 1].time};
        struct unmeasured stay = {node, stretches_search(trace, when.until), entries[i + 1].time - entries[i].time,
                                  !gap && entries[i].kind == ENTRY_ENTER, when};
        for (; sum < location->gap_sums.count && location->gap_sums.items[sum].position <= i; sum++)
            if (location->gap_sums.items[sum].position == i && location->gap_sums.items[sum].metric == METRIC_VISITS)
                stay.visits = sum_saturated(stay.visits, location->gap_sums.items[sum].amount);
        struct unmeasured *open = open_by_node[node] ? &list.items[open_by_node[node] - 1] : NULL;
        slice_cursor_move(&cursor, when.until);
        if (open && open->stretch == stay.stretch && open->when.from >= cursor.from &&
            !is_cut(trace, (struct stretch){open->when.from, when.until})) {
            open->time += stay.time;
            open->visits = sum_saturated(open->visits, stay.visits);
            open->when.until = when.until;
        } else {
            *array_push(&list) = stay;
            open_by_node[node] = list.count;
        }
    }
    array_sort(&list, a->node < b->node);
    return list;
}

struct estimation {
    struct estimates *estimates;
    const struct trace *trace;
    struct location *location;
    const struct sum_table *measured;
    struct sum_table *table;
    ARRAY(uint32_t) metrics; /* The time, the visits, and then those that were detected. */
    struct id_map functions;
    ARRAY(double) function_sums; /* Of the measured calls, by function and those metrics. */
    double *owed;                /* By those metrics: what rounding has left out at the present node. */
};

enum { OF_TIME, OF_VISITS, FIRST_DETECTED };

/* Each stretch counts for what it stands for. */
static double measured_sum(const struct estimation *estimation, uint32_t metric, uint32_t node, struct span stretches)
{
    int64_t *const *row = estimation->measured->series[metric];
    double sum = 0;
    for (uint32_t i = stretches.first; row && row[node] && i < stretches.end; i++)
        sum += (double)row[node][i] * stretch_factor(&estimation->trace->stretches.items[i]);
    return sum;
}

static double *function_find(struct estimation *estimation, uint32_t node)
{
    const struct call_node *own = &estimation->location->tree.nodes.items[node];
    size_t first = id_map_number(&estimation->functions, id_pair(own->region, own->kind)) * estimation->metrics.count;
    while (estimation->function_sums.count < first + estimation->metrics.count)
        *array_push(&estimation->function_sums) = 0;
    return &estimation->function_sums.items[first];
}

static void functions_sum(struct estimation *estimation)
{
    struct span all = {0, estimation->trace->stretches.count};
    for (uint32_t node = OUTSIDE + 1; node < estimation->table->width; node++) {
        double *sums = function_find(estimation, node);
        for (size_t i = 0; i < estimation->metrics.count; i++)
            sums[i] += measured_sum(estimation, estimation->metrics.items[i], node, all);
    }
}

/* A gap with much more time than the nearest stretches let expect holds what they do not show, so the search goes on.
 */
static struct span stretches_beside(const struct estimation *estimation, uint32_t node, uint32_t after, int direction,
                                    double time)
{
    int64_t *const *row = estimation->measured->series[METRIC_VISITS];
    struct span span = {after, after};
    for (int64_t calls = 0; (calls < FEWEST_CALLS || time > 0) &&
                            (direction < 0 ? span.first > 0 : span.end < estimation->trace->stretches.count);) {
        uint32_t next = direction < 0 ? --span.first : span.end++;
        calls += row && row[node] ? row[node][next] : 0;
        time -= 2 * measured_sum(estimation, METRIC_TIME, node, (struct span){next, next + 1});
    }
    return span;
}

/*
 * The stays are of one node and one gap. They are taken to be like the path's measured calls nearby or, if it has none,
 * like all of its function's. Where they took longer than that, the excess is like all of the function's calls too: a
 * few calls nearby seldom include the rare long waits.
 */
static void gap_estimate(struct estimation *estimation, const struct unmeasured *first, const struct unmeasured *end,
                         const double *function)
{
    const struct catalog *catalog = estimation->table->catalog;
    uint32_t node = first->node;
    double time = 0, visits = 0;
    for (const struct unmeasured *stay = first; stay < end; stay++) {
        time += (double)stay->time;
        visits += (double)stay->visits;
    }
    struct span before = stretches_beside(estimation, node, first->stretch, -1, time),
                after = stretches_beside(estimation, node, first->stretch, 1, time), both = {before.first, after.end};
    double times[] = {measured_sum(estimation, METRIC_TIME, node, before),
                      measured_sum(estimation, METRIC_TIME, node, after)};
    bool is_seen = times[0] + times[1] > 0;
#define LIKE(i) (is_seen ? measured_sum(estimation, estimation->metrics.items[i], node, both) : function[i])
    double like_time = LIKE(OF_TIME), like_visits = LIKE(OF_VISITS);
    double excess = time && visits && like_visits ? MAX(1 - visits / time * like_time / like_visits, 0) : 0;
    /* Gaps that lean on the same stretch share its error. */
    uint32_t source = first->stretch - (first->stretch > 0);
    while (source > 0 && !measured_sum(estimation, METRIC_TIME, node, (struct span){source, source + 1}))
        source--;
    source = is_seen ? source : first->stretch;

    for (size_t i = FIRST_DETECTED; i < estimation->metrics.count; i++) {
        uint32_t metric = estimation->metrics.items[i];
        if (function[i] <= 0 || function[OF_TIME] <= 0)
            continue;
        bool by_visits = like_visits && catalog_is_within(catalog, metric, METRIC_WAITS);
        double rate = LIKE(i) / (by_visits ? like_visits : like_time), near = rate;
        if (catalog->metrics.items[metric].part_of_time || catalog_has_trait(catalog, metric, TRAIT_WAITING))
            rate = (1 - excess) * rate + excess * function[i] / function[OF_TIME];
        for (const struct unmeasured *stay = first; stay < end; stay++) {
            estimation->owed[i] += rate * (double)(by_visits ? stay->visits : stay->time);
            double whole = floor(estimation->owed[i]);
            estimation->owed[i] -= whole;
            sum_table_spread(estimation->table, metric, node, (uint64_t)MIN(whole, 0x1p62), stay->when);
        }
        if (!catalog_has_trait(catalog, metric, TRAIT_WAITING))
            continue;
        struct gap_waiting *gap = &estimation->location->gap_waiting.items[first->stretch];
        if (catalog->metrics.items[metric].delay != NONE)
            *(kind_is_mpi(estimation->location->tree.nodes.items[node].kind) ? &gap->in_mpi : &gap->in_threads) +=
                llround(rate * time);
        double difference = times[0] && times[1] ? measured_sum(estimation, metric, node, before) / times[0] -
                                                       measured_sum(estimation, metric, node, after) / times[1]
                                                 : near;
        __atomic_fetch_add(&estimation->estimates->differences[metric * estimation->trace->stretches.count + source],
                           llround(CLAMP(difference, -1, 1) * (double)counted_time(estimation->trace, first, end)),
                           __ATOMIC_RELAXED);
    }
}

static bool kind_may_wait(const struct catalog *catalog, uint32_t kind)
{
    array_each (metric, &catalog->metrics)
        if (metric->parent == kind && metric->declared.traits & TRAIT_WAITING)
            return true;
    return false;
}

void estimates_add(struct estimates *estimates, struct measured_calls *measured, const struct trace *trace,
                   struct location *location, struct sum_table *table)
{
    struct estimation estimation = {estimates, trace, location, &measured->sums, .table = table};
    array_of_zeros(&location->gap_waiting, trace->stretches.count);
    for (uint32_t metric = 0; metric < table->catalog->metrics.count; metric++)
        if (metric == METRIC_TIME || metric == METRIC_VISITS || measured->sums.rows[metric])
            *array_push(&estimation.metrics) = metric;
    g_autofree double *owed = estimation.owed = g_new0(double, table->catalog->metrics.count);
    functions_sum(&estimation);
    unmeasured_array list = unmeasured_list(measured, trace, location, table->cursor);
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        const struct unmeasured *stay = &list.items[first];
        const struct call_node *node = &location->tree.nodes.items[stay->node];
        const double *function = function_find(&estimation, stay->node);
        while (end < list.count && list.items[end].node == stay->node && list.items[end].stretch == stay->stretch)
            end++;
        if (first && stay[-1].node != stay->node)
            memset(owed, 0, estimation.metrics.count * sizeof *owed);
        bool has_detections = false;
        for (size_t i = FIRST_DETECTED; i < estimation.metrics.count; i++)
            has_detections |= function[i] > 0;
        if (has_detections)
            gap_estimate(&estimation, stay, list.items + end, function);
        else if (!function[OF_TIME] && node->callpath != OUTSIDE && kind_may_wait(table->catalog, node->kind))
            __atomic_fetch_add(&estimates->unmeasured[node->callpath], counted_time(trace, stay, list.items + end),
                               __ATOMIC_RELAXED);
    }
    array_free(&list);
    id_map_free(&estimation.functions);
    array_free(&estimation.function_sums);
    array_free(&estimation.metrics);
    sum_table_free(&measured->sums);
    g_free(measured->slicing.bounds);
    g_free(measured->is_exact);
    array_free(&measured->is_measured);
}

/* ---- All locations ---- */

void estimates_init(struct estimates *estimates, const struct trace *trace, const struct catalog *catalog)
{
    if (trace_is_estimated(trace))
        *estimates =
            (struct estimates){g_new0(int64_t, catalog->metrics.count * trace->stretches.count),
                               g_new0(int64_t, catalog->metrics.count), g_new0(int64_t, trace->tree.nodes.count)};
}

void estimates_free(struct estimates *estimates)
{
    g_free(estimates->differences);
    g_free(estimates->uncertainties);
    g_free(estimates->unmeasured);
}

/*
 * The difference of two stretches has twice the variance of one. Locations err together, so their differences are added
 * before they are squared. Whatever was not measured at all may have been waiting.
 */
void estimates_conclude(struct estimates *estimates, const struct trace *trace, const struct catalog *catalog,
                        const struct network *network)
{
    size_t count = trace->stretches.count;
    if (!count)
        return;
    network_reduce_each(network, estimates->differences, catalog->metrics.count * count, REDUCE_SUM);
    network_reduce_each(network, estimates->unmeasured, trace->tree.nodes.count, REDUCE_SUM);
    for (uint32_t metric = 0; metric < catalog->metrics.count; metric++) {
        double squares = 0;
        for (size_t i = 0; i < count; i++)
            squares += pow((double)estimates->differences[metric * count + i], 2);
        estimates->uncertainties[metric] = llround(MIN(2 * sqrt(squares / 2), 0x1p61));
        for (size_t i = OUTSIDE + 1; catalog_has_trait(catalog, metric, TRAIT_WAITING) && i < trace->tree.nodes.count;
             i++)
            if (trace->tree.nodes.items[i].kind == catalog->metrics.items[metric].parent)
                estimates->uncertainties[metric] =
                    sum_saturated(estimates->uncertainties[metric], estimates->unmeasured[i]);
    }
}

void estimates_warn(const struct estimates *estimates, const struct trace *trace, int64_t all_time, GPtrArray *warnings)
{
    enum { FEWEST_STRETCHES = 8, FEWEST_EVENTS = 200, NOTABLE_PART = 50 };
    if (!trace_is_estimated(trace) || trace->locations.count == 1)
        return;
    uint64_t events = trace_event_count(trace) / trace->stretches.count / trace->processes.count;
    if (trace->kept_part < 0.5 && (trace->stretches.count < FEWEST_STRETCHES || events < FEWEST_EVENTS))
        warn(warnings, "the stretches that were recorded call by call are few or short, so waiting, its causes and the "
                       "savings are rough estimates. Record with a larger --budget");
    int64_t sum = 0;
    uint32_t most = OUTSIDE;
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++) {
        /* No budget would put these in a stretch, and no finding is about them. */
        if (callpath_region(trace, callpath)->role == ROLE_INIT ||
            callpath_region(trace, callpath)->role == ROLE_FINALIZE)
            continue;
        sum = sum_saturated(sum, estimates->unmeasured[callpath]);
        most = estimates->unmeasured[callpath] > estimates->unmeasured[most] ? callpath : most;
    }
    g_autofree char *time = text_duration(sum);
    if (sum > all_time / NOTABLE_PART)
        warn(warnings,
             "%s in calls such as %s may have been waiting, but count as not waiting: no stretch shows such a call "
             "together with its other side. Record with a larger --budget",
             time, callpath_region(trace, most)->name);
}

bool metric_is_estimated(const struct catalog *catalog, uint32_t metric)
{
    if (metric < BASE_METRIC_COUNT)
        return metric >= METRIC_WAITS;
    if (catalog_is_within(catalog, metric, METRIC_WAITS) || catalog_is_within(catalog, metric, METRIC_DELAY))
        return true;
    uint32_t index = catalog->metrics.items[metric].module;
    const patan_module *m = index < catalog->modules.count ? &catalog->modules.items[index].declared : NULL;
    return m && !catalog->metrics.items[metric].is_counter &&
           (m->visit || m->message || m->probe || m->collective || m->rma || m->poll || m->sync || m->send ||
            m->members || m->io);
}
