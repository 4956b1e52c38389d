/* Turns the accounts into severities: delay costs where a location was the cause, and the kinds of its own waiting. */
#include <math.h>

#include "analyzer/blame/graph.h"

/* Fractions of a nanosecond are kept until the end. */
struct ledger {
    const struct graph *graph;
    struct location_blame *result;
    double ***cells; /* By metric and call path: an amount for each slice, and then their sum. */
    struct slice_cursor cursor;
    struct id_map culprit_by_key;
    ARRAY(uint32_t) last_occasions; /* By culprit: the position of the causing call. */
};

/* A cost arises while the wait that it is charged for goes on. */
static inline void ledger_add(struct ledger *ledger, uint32_t metric, uint32_t callpath, double amount,
                              const struct detection *wait)
{
    struct slice_cursor *cursor = &ledger->cursor;
    if (!ledger->cells[metric])
        ledger->cells[metric] = g_new0(double *, ledger->graph->trace->tree.nodes.count);
    double *cell = ledger->cells[metric][callpath]
                       ?: (ledger->cells[metric][callpath] = g_new0(double, cursor->slicing->count + 1));
    cell[cursor->slicing->count] += amount;
    patan_time from = wait->from;
    for (slice_cursor_move(cursor, from); G_UNLIKELY(wait->until > cursor->until); slice_cursor_move(cursor, from)) {
        double part = amount * (double)(cursor->until - from) / (double)(wait->until - from);
        cell[cursor->slice] += part;
        amount = fmax(amount - part, 0);
        from = cursor->until;
    }
    cell[cursor->slice] += amount;
}

/* Rounds the amounts into the tally, and frees them. */
static void ledger_close(struct ledger *ledger, struct tally *tally)
{
    uint32_t count = ledger->cursor.slicing->count;
    g_autofree int64_t *series = g_new(int64_t, count);
    for (uint32_t metric = 0; metric < tally->catalog->metrics.count; metric++) {
        for (size_t callpath = 0; ledger->cells[metric] && callpath < tally->width; callpath++) {
            g_autofree double *cell = ledger->cells[metric][callpath];
            if (!cell || cell[count] < 0.5)
                continue;
            int64_t total = llround(fmin(cell[count], 0x1p62));
            series_apportion(series, total, cell, count);
            for (uint32_t above = metric; above != NONE; above = catalog_summing_parent(tally->catalog, above))
                tally_add_series(tally, above, callpath, total, series);
        }
        g_free(ledger->cells[metric]);
    }
}

static struct instance instance_of(const struct graph *graph, uint32_t location, const struct detection *wait)
{
    const struct vertex *vertex = &graph->vertices[location];
    uint32_t callpath = vertex->visitors.count
                            ? vertex->visitors.items[wait - vertex->waits.items].callpath
                            : location_callpath(&graph->trace->locations.items[location], wait->position);
    return (struct instance){wait->from, wait->until, wait->metric, location, callpath, wait->cause.location};
}

static void culprit_note(struct ledger *ledger, const struct link *link, const struct reason *reason, double cost)
{
    const struct detection *wait = &ledger->graph->vertices[link->waiter].waits.items[link->wait];
    uint32_t callpath = reason->callpath, delay = ledger->graph->catalog->metrics.items[wait->metric].delay;
    uint32_t index = id_map_get(&ledger->culprit_by_key, id_pair(callpath, delay));
    if (index == NONE) {
        index = ledger->result->culprits.count;
        id_map_put(&ledger->culprit_by_key, id_pair(callpath, delay), index);
        *array_push(&ledger->result->culprits) = (struct culprit){.callpath = callpath, .delay = delay};
        *array_push(&ledger->last_occasions) = NONE;
    }
    struct culprit *culprit = &ledger->result->culprits.items[index];
    if (reason->is_main && ledger->last_occasions.items[index] != link->interval.end.position) {
        ledger->last_occasions.items[index] = link->interval.end.position;
        culprit->occasions++;
        culprit->excess += reason->time;
    }
    if (cost > culprit->worst_cost) {
        culprit->worst_cost = cost;
        culprit->worst = instance_of(ledger->graph, link->waiter, wait);
    }
}

/* Returns the next link's first reason. */
static const struct reason *charge_link(struct ledger *ledger, const struct link *link, const struct reason *reason)
{
    const struct graph *graph = ledger->graph;
    const struct vertex *waiter = &graph->vertices[link->waiter];
    const struct detection *wait = &waiter->waits.items[link->wait];
    const struct account *account = &waiter->accounts.items[link->wait];
    const struct delay_kind *delays = graph->catalog->delays.items;
    const double *inherited = waiter->inherited.items + (size_t)link->wait * graph->kind_count;
    if (!account->direct)
        return reason;
    double per_nanosecond = 1 / (double)account->total;
    do {
        double share = (double)reason->time * per_nanosecond, cost = share * (double)(wait->until - wait->from);
        ledger_add(ledger, delays[graph->catalog->metrics.items[wait->metric].delay].short_term, reason->callpath, cost,
                   wait);
        culprit_note(ledger, link, reason, cost);
        for (uint32_t kind = 0; kind < graph->kind_count; kind++)
            if (inherited[kind] > 0)
                ledger_add(ledger, delays[graph->delay_by_kind[kind]].long_term, reason->callpath,
                           share * inherited[kind], wait);
    } while (!reason++->is_last);
    return reason;
}

static void longest_wait_note(struct location_blame *result, struct id_map *index_by_key, struct instance instance)
{
    uint32_t index = id_map_get(index_by_key, id_pair(instance.metric, instance.callpath));
    if (index == NONE) {
        id_map_put(index_by_key, id_pair(instance.metric, instance.callpath), result->longest_waits.count);
        *array_push(&result->longest_waits) = instance;
    } else if (instance.until - instance.from >
               result->longest_waits.items[index].until - result->longest_waits.items[index].from) {
        result->longest_waits.items[index] = instance;
    }
}

static void charge_own_waits(struct ledger *ledger, uint32_t index, struct tally *tally)
{
    const struct graph *graph = ledger->graph;
    const struct vertex *vertex = &graph->vertices[index];
    struct id_map longest_by_key = {0};
    for (size_t i = 0; i < vertex->waits.count; i++) {
        const struct account *account = &vertex->accounts.items[i];
        struct instance wait = instance_of(graph, index, &vertex->waits.items[i]);
        patan_time length = wait.until - wait.from;
        double inherited = 0;
        for (uint32_t kind = 0; kind < graph->kind_count; kind++)
            inherited += vertex->inherited.items[i * graph->kind_count + kind];
        if (!account->total)
            ledger_add(ledger, METRIC_DELAY_UNEXPLAINED, wait.callpath, (double)length + inherited,
                       &vertex->waits.items[i]);
        if (wait_is_idle(&vertex->waits.items[i]))
            continue;
        patan_time direct = account->total > account->direct
                                ? llround((double)length * (double)account->direct / (double)account->total)
                                : length;
        struct stretch when = {wait.from, wait.until};
        tally_spread(tally, METRIC_WAIT_DIRECT, wait.callpath, MIN(direct, length), when);
        tally_spread(tally, METRIC_WAIT_INDIRECT, wait.callpath, length - MIN(direct, length), when);
        tally_add_time(tally, inherited > 0 ? METRIC_WAIT_PROPAGATING : METRIC_WAIT_TERMINAL, wait.callpath, when);
        longest_wait_note(ledger->result, &longest_by_key, wait);
    }
    tally_sum_upwards(tally, METRIC_WAIT_DIRECTNESS, METRIC_WAIT_TERMINAL + 1);
    id_map_free(&longest_by_key);
}

void costs_charge(const struct graph *graph, uint32_t index, struct tally *tally)
{
    g_autofree double ***cells = g_new0(double **, graph->catalog->metrics.count);
    struct ledger ledger = {
        .graph = graph, .result = &graph->result->locations[index], .cells = cells, .cursor = tally->cursor};
    const struct reason *reason = graph->vertices[index].reasons.items;
    array_each (link, &graph->vertices[index].links)
        reason = charge_link(&ledger, link, reason);
    charge_own_waits(&ledger, index, tally);
    ledger_close(&ledger, tally);
    id_map_free(&ledger.culprit_by_key);
    array_free(&ledger.last_occasions);
}
