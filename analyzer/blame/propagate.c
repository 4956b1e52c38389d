/*
 * Passes costs from later waits to the earlier ones that led to them. A link gives every wait in its interval the same
 * amount per nanosecond, so a location keeps one running rate for each kind, and the work is linear in the waits.
 *
 * The order of a location's additions depends on its own lists alone, so the sums are the same in every run.
 */
#include "analyzer/support/sort.h"

#include "analyzer/blame/work.h"

/* The waits in a link's interval that can have caused the link's own: none that ended after it. */
static uint32_t link_waits_end(const struct graph *graph, const struct vertex *vertex, const struct link *link)
{
    patan_time until = graph->vertices[link->waiter].waits.items[link->wait].until;
    uint32_t first = link->interval.start.waits, end = link->interval.end.waits;
    return end > first && vertex->waits.items[end - 1].until > until ? MAX(first, waits_over_by(&vertex->waits, until))
                                                                     : end;
}

void accounts_open(uint32_t index, void *context)
{
    struct graph *graph = context;
    struct vertex *vertex = &graph->vertices[index];
    struct comparison comparison;
    comparison_init(&comparison, graph, index);
    array_each (link, &vertex->links) {
        struct account *account = &graph->vertices[link->waiter].accounts.items[link->wait];
        account->direct = comparison_make(&comparison, link);
        account->total = account->direct + vertex->waited_before.items[link_waits_end(graph, vertex, link)] -
                         vertex->waited_before.items[link->interval.start.waits];
    }
    comparison_free(&comparison);

    size_t size = vertex->waits.count * graph->kind_count;
    array_reserve(&vertex->inherited, size);
    for (size_t i = 0; i < size; i++)
        *array_push(&vertex->inherited) = 0;
}

/* A link that has waits to pass its costs to. */
struct bequest {
    uint32_t waiter, wait;
    uint32_t first, end;
};

struct cursor {
    uint32_t waits_left;            /* The waits from here on have their final costs. */
    ARRAY(struct bequest) bequests; /* Those not yet applied, by ascending end. */
    uint32_t *expiring; /* By wait: how many bequests end just after it. Their rates wait in its row of `inherited`. */
    uint32_t active;
    long double *rates;
    bool is_blocked;
};

/* Runs a location backwards until it is done with a wait. */
struct goal {
    uint32_t location, wait;
};

static void bequest_apply(const struct graph *graph, struct vertex *vertex, struct cursor *cursor,
                          const struct bequest *bequest)
{
    const struct vertex *waiter = &graph->vertices[bequest->waiter];
    const struct claim *wait = &waiter->waits.items[bequest->wait];
    const double *inherited = waiter->inherited.items + (size_t)bequest->wait * graph->kind_count;
    double total = (double)waiter->accounts.items[bequest->wait].total;
    uint32_t own_kind = wait_kind(graph, wait);
    for (uint32_t kind = 0; kind < graph->kind_count; kind++) {
        double rate = (inherited[kind] + (kind == own_kind ? (double)(wait->until - wait->from) : 0)) / total;
        cursor->rates[kind] += rate;
        if (bequest->first)
            vertex->inherited.items[(size_t)(bequest->first - 1) * graph->kind_count + kind] += rate;
    }
    cursor->active++;
    if (bequest->first)
        cursor->expiring[bequest->first - 1]++;
}

/* Before a wait's own bequests are applied. Starting afresh where none is active keeps rounding errors from piling up.
 */
static void bequests_expire(const struct graph *graph, struct vertex *vertex, struct cursor *cursor)
{
    uint32_t wait = cursor->waits_left - 1;
    cursor->active -= cursor->expiring[wait];
    for (uint32_t kind = 0; cursor->expiring[wait] && kind < graph->kind_count; kind++)
        cursor->rates[kind] =
            cursor->active
                ? MAX(0, cursor->rates[kind] - vertex->inherited.items[(size_t)wait * graph->kind_count + kind])
                : 0;
    cursor->expiring[wait] = 0;
}

/* Settles the location's last open wait, or returns the bequest that is not ready for that. */
static const struct bequest *cursor_step(struct graph *graph, struct cursor *cursors, uint32_t index)
{
    struct vertex *vertex = &graph->vertices[index];
    struct cursor *cursor = &cursors[index];
    bequests_expire(graph, vertex, cursor);
    for (; cursor->bequests.count && array_last(&cursor->bequests)->end == cursor->waits_left;
         cursor->bequests.count--) {
        const struct bequest *bequest = array_last(&cursor->bequests);
        if (cursors[bequest->waiter].waits_left <= bequest->wait) {
            bequest_apply(graph, vertex, cursor, bequest);
        } else if (cursors[bequest->waiter].is_blocked) {
            /* Waits that end in the same nanosecond can form a cycle. This one then passes nothing on. */
            struct account *account = &graph->vertices[bequest->waiter].accounts.items[bequest->wait];
            account->total = account->direct;
        } else {
            return bequest;
        }
    }
    const struct claim *wait = &vertex->waits.items[--cursor->waits_left];
    for (uint32_t kind = 0; kind < graph->kind_count; kind++)
        vertex->inherited.items[(size_t)cursor->waits_left * graph->kind_count + kind] =
            (double)(cursor->rates[kind] * (wait->until - wait->from));
    return NULL;
}

static bool bequest_before(const void *a, const void *b, G_GNUC_UNUSED const void *context)
{
    return ((const struct bequest *)a)->end < ((const struct bequest *)b)->end;
}

struct propagation {
    struct graph *graph;
    struct cursor *cursors;
};

static void cursor_init(uint32_t index, void *context)
{
    struct propagation *propagation = context;
    const struct graph *graph = propagation->graph;
    const struct vertex *vertex = &graph->vertices[index];
    struct cursor cursor = {.waits_left = vertex->waits.count,
                            .expiring = g_new0(uint32_t, vertex->waits.count),
                            .rates = g_new0(long double, graph->kind_count)};
    array_each (link, &vertex->links) {
        struct bequest bequest = {link->waiter, link->wait, link->interval.start.waits,
                                  link_waits_end(graph, vertex, link)};
        if (bequest.first < bequest.end)
            *array_push(&cursor.bequests) = bequest;
    }
    array_sort(&cursor.bequests, bequest_before, NULL);
    propagation->cursors[index] = cursor;
}

void costs_propagate(struct graph *graph)
{
    size_t count = graph->trace->locations.count;
    g_autofree struct cursor *cursors = g_new(struct cursor, count);
    exchange_step(graph->exchange, count, cursor_init, &(struct propagation){graph, cursors});
    ARRAY(struct goal) goals = {0};
    for (uint32_t index = 0; index < count; index++) {
        *array_push(&goals) = (struct goal){index, 0};
        while (goals.count) {
            struct goal goal = *array_last(&goals);
            struct cursor *cursor = &cursors[goal.location];
            const struct bequest *needed = NULL;
            while (!needed && cursor->waits_left > goal.wait)
                needed = cursor_step(graph, cursors, goal.location);
            cursor->is_blocked = needed;
            if (needed)
                *array_push(&goals) = (struct goal){needed->waiter, needed->wait};
            else
                goals.count--;
        }
    }
    array_free(&goals);
    for (uint32_t index = 0; index < count; index++) {
        array_free(&cursors[index].bequests);
        g_free(cursors[index].expiring);
        g_free(cursors[index].rates);
    }
}
