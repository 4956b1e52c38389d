/*
 * Turns the explanations into severities: delay costs where a location was the cause, and the kinds of its own waiting.
 */
#include <math.h>

#include "analyzer/blame/graph.h"
#include "analyzer/model/stretches.h"

/* Fractions of a nanosecond are kept until the end. */
struct cost_sums {
    const struct graph *graph;
    struct location_blame *result;
    double ***cells; /* By metric and call path: an amount for each slice, and then their sum. */
    struct slice_cursor cursor;
    struct id_map delay_source_by_key;
    ARRAY(uint32_t) last_occasions; /* By delay source: the position of the causing call. */
};

/* A cost arises while the wait that it is charged for goes on. */
static inline void cost_sums_add(struct cost_sums *cost_sums, uint32_t metric, uint32_t callpath, double amount,
                                 const struct detection *wait)
{
    struct slice_cursor *cursor = &cost_sums->cursor;
    if (!cost_sums->cells[metric])
        cost_sums->cells[metric] = g_new0(double *, cost_sums->graph->trace->tree.nodes.count);
    double *cell = cost_sums->cells[metric][callpath]
                       ?: (cost_sums->cells[metric][callpath] = g_new0(double, cursor->slicing->count + 1));
    cell[cursor->slicing->count] += amount;
    struct stretch when = stretch_clamp((struct stretch){wait->from, wait->until}, cost_sums->graph->trace->during);
    patan_time from = when.from;
    for (slice_cursor_move(cursor, from); G_UNLIKELY(when.until > cursor->until); slice_cursor_move(cursor, from)) {
        double part = amount * (double)(cursor->until - from) / (double)(when.until - from);
        cell[cursor->slice] += part;
        amount = fmax(amount - part, 0);
        from = cursor->until;
    }
    cell[cursor->slice] += amount;
}

/* Rounds the amounts into the table, and frees them. */
static void cost_sums_close(struct cost_sums *cost_sums, struct sum_table *table)
{
    uint32_t count = cost_sums->cursor.slicing->count;
    g_autofree int64_t *series = g_new(int64_t, count);
    for (uint32_t metric = 0; metric < table->catalog->metrics.count; metric++) {
        for (size_t callpath = 0; cost_sums->cells[metric] && callpath < table->width; callpath++) {
            g_autofree double *cell = cost_sums->cells[metric][callpath];
            if (!cell || cell[count] < 0.5)
                continue;
            int64_t total = llround(fmin(cell[count], 0x1p62));
            series_apportion(series, total, cell, count);
            for (uint32_t above = metric; above != NONE; above = catalog_summing_parent(table->catalog, above))
                sum_table_add_series(table, above, callpath, total, series);
        }
        g_free(cost_sums->cells[metric]);
    }
}

static struct instance instance_of(const struct graph *graph, uint32_t location, const struct detection *wait)
{
    const struct vertex *vertex = &graph->vertices[location];
    uint32_t callpath = vertex->remote_waits.count
                            ? vertex->remote_waits.items[wait - vertex->waits.items].callpath
                            : location_callpath(&graph->trace->locations.items[location], wait->position);
    struct stretch when =
        stretch_clamp(wait_as_recorded(vertex, wait - vertex->waits.items).when, graph->trace->during);
    return (struct instance){when.from, when.until, wait->metric, location, callpath, wait->cause.location};
}

static void delay_source_note(struct cost_sums *cost_sums, const struct link *link, const struct reason *reason,
                              double cost)
{
    const struct detection *wait = &cost_sums->graph->vertices[link->waiter].waits.items[link->wait];
    uint32_t callpath = reason->callpath, delay = cost_sums->graph->catalog->metrics.items[wait->metric].delay;
    uint32_t index = id_map_number(&cost_sums->delay_source_by_key, id_pair(callpath, delay));
    if (index == cost_sums->result->delay_sources.count) {
        *array_push(&cost_sums->result->delay_sources) = (struct delay_source){.callpath = callpath, .delay = delay};
        *array_push(&cost_sums->last_occasions) = NONE;
    }
    struct delay_source *delay_source = &cost_sums->result->delay_sources.items[index];
    const struct trace *trace = cost_sums->graph->recorded;
    double factor = 1; /* How many waits this one stands for. */
    if (trace_is_estimated(trace))
        factor = stretch_factor(
            &trace->stretches.items[stretches_search(trace, instance_of(cost_sums->graph, link->waiter, wait).until)]);
    if (reason->is_main && cost_sums->last_occasions.items[index] != link->interval.end.position) {
        cost_sums->last_occasions.items[index] = link->interval.end.position;
        delay_source->occasions += factor;
        delay_source->excess += reason->time;
    }
    cost /= factor;
    if (cost <= delay_source->worst_cost)
        return;
    struct instance instance = instance_of(cost_sums->graph, link->waiter, wait);
    if (instance.from < instance.until) {
        delay_source->worst_cost = cost;
        delay_source->worst = instance;
    }
}

/* Returns the next link's first reason. */
static const struct reason *charge_link(struct cost_sums *cost_sums, const struct link *link,
                                        const struct reason *reason)
{
    const struct graph *graph = cost_sums->graph;
    const struct vertex *waiter = &graph->vertices[link->waiter];
    const struct detection *wait = &waiter->waits.items[link->wait];
    const struct explanation *explanation = &waiter->explanations.items[link->wait];
    const struct delay_kind *delays = graph->catalog->delays.items;
    const double *inherited = waiter->inherited.items + (size_t)link->wait * graph->kind_count;
    if (!explanation->direct)
        return reason;
    double per_nanosecond = 1 / (double)explanation->total;
    do {
        double share = (double)reason->time * per_nanosecond, cost = share * wait_cost(graph, waiter, link->wait);
        cost_sums_add(cost_sums, delays[graph->catalog->metrics.items[wait->metric].delay].short_term, reason->callpath,
                      cost, wait);
        if (during_is_all(graph->trace) || wait_counted(graph, wait))
            delay_source_note(cost_sums, link, reason, cost);
        for (uint32_t kind = 0; kind < graph->kind_count; kind++)
            if (inherited[kind] > 0)
                cost_sums_add(cost_sums, delays[graph->delay_by_kind[kind]].long_term, reason->callpath,
                              share * inherited[kind], wait);
    } while (!reason++->is_last);
    return reason;
}

static void charge_own_waits(struct cost_sums *cost_sums, uint32_t index, struct sum_table *table)
{
    const struct graph *graph = cost_sums->graph;
    const struct vertex *vertex = &graph->vertices[index];
    struct id_map longest_by_key = {0};
    for (size_t i = 0; i < vertex->waits.count; i++) {
        const struct explanation *explanation = &vertex->explanations.items[i];
        struct instance wait = instance_of(graph, index, &vertex->waits.items[i]);
        struct stretch when = stretch_clamp((struct stretch){vertex->waits.items[i].from, vertex->waits.items[i].until},
                                            graph->trace->during);
        patan_time length =
            vertex->recorded.count
                ? (patan_time)MIN((double)(when.until - when.from) * vertex->recorded.items[i].weight_at_path, 0x1p62)
                : when.until - when.from;
        double inherited = 0;
        for (uint32_t kind = 0; kind < graph->kind_count; kind++)
            inherited += vertex->inherited.items[i * graph->kind_count + kind];
        if (!explanation->total)
            cost_sums_add(cost_sums, METRIC_DELAY_UNEXPLAINED, wait.callpath, wait_cost(graph, vertex, i) + inherited,
                          &vertex->waits.items[i]);
        if (wait_is_idle(&vertex->waits.items[i]))
            continue;
        patan_time direct = explanation->total > explanation->direct
                                ? llround((double)length * (double)explanation->direct / (double)explanation->total)
                                : length;
        sum_table_spread(table, METRIC_WAIT_DIRECT, wait.callpath, MIN(direct, length), when);
        sum_table_spread(table, METRIC_WAIT_INDIRECT, wait.callpath, length - MIN(direct, length), when);
        sum_table_spread(table, inherited > 0 ? METRIC_WAIT_PROPAGATING : METRIC_WAIT_TERMINAL, wait.callpath, length,
                         when);
        if (wait.from == wait.until)
            continue;
        struct instance *longest = array_find_or_add(&cost_sums->result->longest_waits, &longest_by_key,
                                                     id_pair(wait.metric, wait.callpath), .until = -1);
        if (wait.until - wait.from > longest->until - longest->from)
            *longest = wait;
    }
    array_each (rest, &graph->recorded->locations.items[index].waiting) {
        static const uint32_t metrics[] = {METRIC_DELAY_UNEXPLAINED, METRIC_WAIT_DIRECT, METRIC_WAIT_TERMINAL};
        for (size_t i = rest->has_costs; rest->time && i < G_N_ELEMENTS(metrics); i++)
            sum_table_spread(table, metrics[i], rest->callpath, rest->time, graph->phase);
    }
    sum_table_sum_upwards(table, METRIC_WAIT_DIRECTNESS, METRIC_WAIT_TERMINAL + 1);
    id_map_free(&longest_by_key);
}

void costs_charge(const struct graph *graph, uint32_t index, struct sum_table *table)
{
    g_autofree double ***cells = g_new0(double **, graph->catalog->metrics.count);
    struct cost_sums cost_sums = {
        .graph = graph, .result = &graph->result->locations[index], .cells = cells, .cursor = table->cursor};
    const struct reason *reason = graph->vertices[index].reasons.items;
    array_each (link, &graph->vertices[index].links) {
        enum { AHEAD = 4 };
        if (array_last(&graph->vertices[index].links) - link >= AHEAD) {
            link_prefetch(graph, link + AHEAD);
            __builtin_prefetch(graph->vertices[link[AHEAD].waiter].inherited.items +
                               (size_t)link[AHEAD].wait * graph->kind_count);
        }
        reason = charge_link(&cost_sums, link, reason);
    }
    charge_own_waits(&cost_sums, index, table);
    cost_sums_close(&cost_sums, table);
    id_map_free(&cost_sums.delay_source_by_key);
    array_free(&cost_sums.last_occasions);
}
