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

void explanations_find(uint32_t index, void *context)
{
    struct graph *graph = context;
    struct vertex *vertex = &graph->vertices[index];
    struct comparison comparison;
    comparison_init(&comparison, graph, index);
    array_each (link, &vertex->links) {
        struct explanation *explanation = &graph->vertices[link->waiter].explanations.items[link->wait];
        comparison_prefetch(graph, link, vertex->links.items + vertex->links.count);
        explanation->direct = comparison_make(&comparison, link);
        explanation->total = explanation->direct + vertex->waited_before.items[link_waits_end(graph, vertex, link)] -
                             vertex->waited_before.items[link->interval.start.waits];
        comparison_refine(&comparison);
        array_each (excess, &comparison.excesses)
            if (excess->time)
                *array_push(&vertex->reasons) =
                    (struct reason){excess->time, excess->callpath, excess->in_frame > explanation->total / 2, false};
        if (explanation->direct)
            array_last(&vertex->reasons)->is_last = true;
    }
    comparison_free(&comparison);
    array_trim(&vertex->reasons);
    vertex_open_inheritance(graph, vertex);
}

void vertex_open_inheritance(const struct graph *graph, struct vertex *vertex)
{
    size_t size = vertex->waits.count * graph->kind_count;
    array_of_zeros(&vertex->inherited, size);
}

/* A link that has waits to pass its costs to. */
struct cost_transfer {
    uint32_t waiter, wait;
    uint32_t first, end;
};

struct cursor {
    uint32_t waits_left;                        /* The waits from here on have their final costs. */
    ARRAY(struct cost_transfer) cost_transfers; /* Those not yet applied, by ascending end. */
    /* By wait: how many cost transfers end just after it. Their rates wait in its row of `inherited`. */
    ARRAY(uint32_t) expiring;
    uint32_t active;
    long double *rates;
    bool is_blocked;
};

static void cost_transfer_apply(const struct graph *graph, struct vertex *vertex, struct cursor *cursor,
                                const struct cost_transfer *cost_transfer)
{
    const struct vertex *waiter = &graph->vertices[cost_transfer->waiter];
    const struct detection *wait = &waiter->waits.items[cost_transfer->wait];
    const double *inherited = waiter->inherited.items + (size_t)cost_transfer->wait * graph->kind_count;
    double total = (double)waiter->explanations.items[cost_transfer->wait].total;
    uint32_t own_kind = wait_kind(graph, wait);
    for (uint32_t kind = 0; kind < graph->kind_count; kind++) {
        double rate =
            (inherited[kind] + (kind == own_kind ? wait_cost(graph, waiter, cost_transfer->wait) : 0)) / total;
        cursor->rates[kind] += rate;
        if (cost_transfer->first)
            vertex->inherited.items[(size_t)(cost_transfer->first - 1) * graph->kind_count + kind] += rate;
    }
    cursor->active++;
    if (cost_transfer->first)
        cursor->expiring.items[cost_transfer->first - 1]++;
}

/*
 * Before a wait's own cost transfers are applied. Starting afresh where none is active keeps rounding errors from
 * piling up.
 */
static void cost_transfers_expire(const struct graph *graph, struct vertex *vertex, struct cursor *cursor)
{
    uint32_t wait = cursor->waits_left - 1;
    cursor->active -= cursor->expiring.items[wait];
    for (uint32_t kind = 0; cursor->expiring.items[wait] && kind < graph->kind_count; kind++)
        cursor->rates[kind] =
            cursor->active
                ? MAX(0, cursor->rates[kind] - vertex->inherited.items[(size_t)wait * graph->kind_count + kind])
                : 0;
    cursor->expiring.items[wait] = 0;
}

struct propagation {
    struct graph *graph;
    struct cursor *cursors;
    ARRAY(uint32_t) ready; /* Locations that can go on. */
    struct post post;      /* For each wait with a cause on another worker: its location, and what it inherited. */
};

/* After a wait has got its final costs. */
static void wait_pass_on(struct propagation *propagation, uint32_t index, uint32_t wait)
{
    const struct graph *graph = propagation->graph;
    const struct vertex *vertex = &graph->vertices[index];
    uint32_t cause = vertex->waits.items[wait].cause.location;
    if (cause == NONE)
        return;
    if (!exchange_owns(graph->exchange, cause)) {
        byte_array *out = &propagation->post.out[exchange_owner(graph->exchange, cause)];
        *bytes_push(out, uint64_t) = index;
        bytes_append(out, vertex->inherited.items + (size_t)wait * graph->kind_count,
                     graph->kind_count * sizeof(double));
        return;
    }
    struct cursor *cursor = &propagation->cursors[cause];
    if (cursor->is_blocked && array_last(&cursor->cost_transfers)->waiter == index &&
        array_last(&cursor->cost_transfers)->wait == wait) {
        cursor->is_blocked = false;
        *array_push(&propagation->ready) = cause;
    }
}

/* Settles a location's waits from the last, until it needs a wait that is not settled yet. */
static void cursor_advance(struct propagation *propagation, uint32_t index)
{
    const struct graph *graph = propagation->graph;
    struct vertex *vertex = &graph->vertices[index];
    struct cursor *cursor = &propagation->cursors[index];
    while (cursor->waits_left) {
        cost_transfers_expire(graph, vertex, cursor);
        for (; cursor->cost_transfers.count && array_last(&cursor->cost_transfers)->end == cursor->waits_left;
             cursor->cost_transfers.count--) {
            const struct cost_transfer *cost_transfer = array_last(&cursor->cost_transfers);
            cursor->is_blocked = propagation->cursors[cost_transfer->waiter].waits_left > cost_transfer->wait;
            if (cursor->is_blocked)
                return;
            cost_transfer_apply(graph, vertex, cursor, cost_transfer);
        }
        const struct detection *wait = &vertex->waits.items[--cursor->waits_left];
        for (uint32_t kind = 0; kind < graph->kind_count; kind++)
            vertex->inherited.items[(size_t)cursor->waits_left * graph->kind_count + kind] =
                (double)(cursor->rates[kind] * wait_inheriting_time(graph, index, wait));
        wait_pass_on(propagation, index, cursor->waits_left);
    }
}

/* A location's waits are settled from the last, so each that arrives is its proxy's last open one. */
static void inheritances_receive(struct propagation *propagation, const byte_array *in)
{
    const struct graph *graph = propagation->graph;
    size_t size = graph->kind_count * sizeof(double);
    for (size_t done = 0; done < in->count; done += sizeof(uint64_t) + size) {
        uint32_t waiter = *(const uint64_t *)(in->items + done), wait = --propagation->cursors[waiter].waits_left;
        memcpy(graph->vertices[waiter].inherited.items + (size_t)wait * graph->kind_count,
               in->items + done + sizeof(uint64_t), size);
        wait_pass_on(propagation, waiter, wait);
    }
}

/* Goes on until no worker can. */
static void propagation_advance(struct propagation *propagation)
{
    for (;;) {
        while (propagation->ready.count)
            cursor_advance(propagation, propagation->ready.items[--propagation->ready.count]);
        if (!post_deliver(&propagation->post))
            return;
        for (uint32_t worker = 0; worker < propagation->post.network->worker_count; worker++)
            inheritances_receive(propagation, &propagation->post.in[worker]);
    }
}

static patan_time blocked_at(const struct propagation *propagation, uint32_t index)
{
    const struct cursor *cursor = &propagation->cursors[index];
    return cursor->is_blocked ? propagation->graph->vertices[index].waits.items[cursor->waits_left - 1].until
                              : INT64_MIN;
}

/*
 * Waits that end in the same nanosecond can form a cycle. The latest of those that are blocked then do without what
 * they are waiting for, which no division of the work can change. Returns whether any was blocked.
 */
static bool cycles_break(struct propagation *propagation)
{
    struct graph *graph = propagation->graph;
    patan_time latest = INT64_MIN;
    span_each (index, graph->exchange->locations)
        latest = MAX(latest, blocked_at(propagation, index));
    latest = network_max(graph->exchange->network, latest);
    span_each (index, graph->exchange->locations) {
        struct cursor *cursor = &propagation->cursors[index];
        if (!cursor->is_blocked || blocked_at(propagation, index) != latest)
            continue;
        const struct cost_transfer *cost_transfer = &cursor->cost_transfers.items[--cursor->cost_transfers.count];
        struct explanation *explanation =
            &graph->vertices[cost_transfer->waiter].explanations.items[cost_transfer->wait];
        explanation->total = explanation->direct;
        cursor->is_blocked = false;
        *array_push(&propagation->ready) = index;
    }
    return latest != INT64_MIN;
}

static void cursor_init(uint32_t index, void *context)
{
    struct propagation *propagation = context;
    const struct graph *graph = propagation->graph;
    const struct vertex *vertex = &graph->vertices[index];
    struct cursor cursor = {.waits_left = vertex->waits.count, .rates = g_new0(long double, graph->kind_count)};
    array_of_zeros(&cursor.expiring, vertex->waits.count);
    array_each (link, &vertex->links) {
        struct cost_transfer cost_transfer = {link->waiter, link->wait, link->interval.start.waits,
                                              link_waits_end(graph, vertex, link)};
        if (cost_transfer.first < cost_transfer.end)
            *array_push(&cursor.cost_transfers) = cost_transfer;
    }
    array_sort(&cursor.cost_transfers, a->end < b->end);
    propagation->cursors[index] = cursor;
}

void costs_propagate(struct graph *graph)
{
    size_t count = graph->trace->locations.count;
    g_autofree struct cursor *cursors = g_new0(struct cursor, count);
    struct propagation propagation = {graph, cursors, .post = post_new(graph->exchange->network)};
    for (uint32_t index = 0; index < count; index++)
        cursors[index].waits_left = graph->vertices[index].waits.count;
    exchange_each_location(graph->exchange, cursor_init, &propagation);
    span_each (index, graph->exchange->locations)
        *array_push(&propagation.ready) = index;
    do
        propagation_advance(&propagation);
    while (cycles_break(&propagation));
    array_free(&propagation.ready);
    post_free(&propagation.post);
    for (uint32_t index = 0; index < count; index++) {
        array_free(&cursors[index].cost_transfers);
        array_free(&cursors[index].expiring);
        g_free(cursors[index].rates);
    }
}
