#include "analyzer/blame/graph.h"
#include "analyzer/replay/sums.h"

static void kinds_find(struct graph *graph)
{
    const struct catalog *catalog = graph->catalog;
    g_autofree bool *occurs = g_new0(bool, catalog->metrics.count);
    for (size_t i = 0; i < graph->trace->locations.count; i++)
        array_each (wait, &graph->vertices[i].waits)
            occurs[wait->metric] = true;
    for (size_t delay = 0; delay < catalog->delays.count; delay++)
        graph->kind_by_delay[delay] = NONE;
    array_each (metric, &catalog->metrics) {
        if (occurs[metric - catalog->metrics.items] && graph->kind_by_delay[metric->delay] == NONE) {
            graph->kind_by_delay[metric->delay] = graph->kind_count;
            graph->delay_by_kind[graph->kind_count++] = metric->delay;
        }
    }
}

static void charge_location(uint32_t index, void *context)
{
    struct graph *graph = context;
    const struct trace *trace = graph->trace;
    const struct location *location = &trace->locations.items[index];
    struct tally costs = tally_new(graph->catalog, trace->tree.nodes.count, slices_on(graph->slices, location));
    struct tally critical = tally_new(graph->catalog, location->tree.nodes.count, slices_on(graph->slices, location));
    struct outbox outbox = {.from = index};
    costs_charge(graph, index, &costs);
    critical_path_charge(graph, index, &critical);
    tally_mail(&costs, trace, &trace->tree, graph->slices, &outbox);
    tally_mail(&critical, trace, &location->tree, graph->slices, &outbox);
    exchange_hand_in(graph->exchange, &outbox);
}

static void vertex_free(struct vertex *vertex)
{
    array_free(&vertex->accounts);
    array_free(&vertex->inherited);
    array_free(&vertex->waited_before);
    array_free(&vertex->links);
    array_free(&vertex->checkpoints);
    array_free(&vertex->checkpoint_waits);
    id_map_free(&vertex->thread_groups);
}

void blame_run(struct blame *blame, claim_array *waits, const struct trace *trace, const struct catalog *catalog,
               struct slices *slices, struct exchange *exchange)
{
    size_t count = trace->locations.count;
    *blame = (struct blame){g_new0(struct location_blame, count), count};
    g_autofree struct vertex *vertices = g_new0(struct vertex, count);
    g_autofree uint32_t *kind_by_delay = g_new(uint32_t, catalog->delays.count);
    g_autofree uint32_t *delay_by_kind = g_new(uint32_t, catalog->delays.count);
    struct graph graph = {trace, catalog, slices, exchange, vertices, blame, kind_by_delay, delay_by_kind, 0, 0};
    for (size_t i = 0; i < count; i++) {
        vertices[i].waits = waits[i];
        graph.most_pools = MAX(graph.most_pools, trace->locations.items[i].tree.pools.count);
    }
    g_free(waits);

    exchange_step(exchange, count, links_mail, &graph);
    kinds_find(&graph);
    exchange_step(exchange, count, intervals_find, &graph);
    exchange_step(exchange, count, work_index, &graph);
    exchange_step(exchange, count, accounts_open, &graph);
    costs_propagate(&graph);
    critical_path_walk(&graph);
    exchange_step(exchange, count, charge_location, &graph);
    for (size_t i = 0; i < count; i++) {
        blame->locations[i].waits = vertices[i].waits;
        vertex_free(&vertices[i]);
    }
}

void blame_free(struct blame *blame)
{
    for (size_t i = 0; i < blame->location_count; i++) {
        array_free(&blame->locations[i].waits);
        array_free(&blame->locations[i].culprits);
        array_free(&blame->locations[i].longest_waits);
        array_free(&blame->locations[i].critical);
    }
    g_free(blame->locations);
}
