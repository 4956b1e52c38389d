#include "analyzer/blame/graph.h"
#include "analyzer/replay/severities.h"

static void kinds_find(struct graph *graph)
{
    const struct catalog *catalog = graph->catalog;
    ARRAY(bool) occurs = {0};
    size_t metric_count = catalog->metrics.count;
    while (occurs.count < metric_count)
        *array_push(&occurs) = false;
    g_assert(metric_count > 0 && occurs.items);
    span_each (index, graph->exchange->locations)
        array_each (wait, &graph->vertices[index].waits)
            occurs.items[wait->metric] = true;
    network_share(graph->exchange->network, &occurs);
    for (size_t i = metric_count; i < occurs.count; i++)
        occurs.items[i % metric_count] |= occurs.items[i];
    for (size_t delay = 0; delay < catalog->delays.count; delay++)
        graph->kind_by_delay[delay] = NONE;
    array_each (metric, &catalog->metrics) {
        if (occurs.items[metric - catalog->metrics.items] && graph->kind_by_delay[metric->delay] == NONE) {
            graph->kind_by_delay[metric->delay] = graph->kind_count;
            graph->delay_by_kind[graph->kind_count++] = metric->delay;
        }
    }
    array_free(&occurs);
}

static void charge_location(uint32_t index, void *context)
{
    struct graph *graph = context;
    const struct trace *trace = graph->trace;
    const struct location *location = &trace->locations.items[index];
    struct sum_table costs = sum_table_new(graph->catalog, trace->tree.nodes.count, slices_on(graph->slices, location));
    struct sum_table critical =
        sum_table_new(graph->catalog, location->tree.nodes.count, slices_on(graph->slices, location));
    critical.during = trace->during;
    struct outbox outbox = {.from = index};
    costs_charge(graph, index, &costs);
    critical_path_charge(graph, index, &critical);
    if (trace != graph->recorded)
        critical_path_scale(graph, index, &critical);
    sum_table_mail(&costs, trace, &trace->tree, graph->slices, &outbox);
    sum_table_mail(&critical, trace, &location->tree, graph->slices, &outbox);
    exchange_hand_in(graph->exchange, &outbox);
}

static void vertex_free(struct vertex *vertex)
{
    array_free(&vertex->recorded);
    array_free(&vertex->explanations);
    array_free(&vertex->inherited);
    array_free(&vertex->waited_before);
    array_free(&vertex->links);
    array_free(&vertex->reasons);
    array_free(&vertex->checkpoints);
    array_free(&vertex->checkpoint_waits);
    id_map_free(&vertex->thread_groups);
    array_free(&vertex->remote_waits);
    array_free(&vertex->work_items);
    call_tree_free(&vertex->remote_tree);
}

struct report {
    uint32_t location;
    bool is_delay_source; /* If not, it is a longest wait, in the place of the worst. */
    struct delay_source delay_source;
};

static void reports_gather(struct blame *blame, const struct exchange *exchange)
{
    ARRAY(struct report) reports = {0};
    for (uint32_t index = exchange->locations.first;
         !network_leads(exchange->network) && index < exchange->locations.end; index++) {
        array_each (delay_source, &blame->locations[index].delay_sources)
            *array_push(&reports) = (struct report){index, true, *delay_source};
        array_each (wait, &blame->locations[index].longest_waits)
            *array_push(&reports) = (struct report){index, false, {.worst = *wait}};
    }
    network_gather(exchange->network, &reports);
    array_each (report, &reports) {
        if (report->is_delay_source)
            *array_push(&blame->locations[report->location].delay_sources) = report->delay_source;
        else
            *array_push(&blame->locations[report->location].longest_waits) = report->delay_source.worst;
    }
    array_free(&reports);
}

void blame_run(struct blame *blame, detection_array *waits, const struct trace *trace, const struct trace *widened,
               const struct catalog *catalog, struct slices *slices, struct exchange *exchange)
{
    size_t count = trace->locations.count;
    *blame = (struct blame){g_new0(struct location_blame, count), count};
    g_autofree struct vertex *vertices = g_new0(struct vertex, count);
    g_autofree uint32_t *kind_by_delay = g_new(uint32_t, catalog->delays.count);
    g_autofree uint32_t *delay_by_kind = g_new(uint32_t, catalog->delays.count);
    struct graph graph = {widened,  trace, catalog,       slices,        exchange,
                          vertices, blame, kind_by_delay, delay_by_kind, .phase = working_phase_bounds(trace)};
    for (size_t i = 0; i < count; i++) {
        vertices[i].waits = waits[i];
        graph.most_pools = MAX(graph.most_pools, trace->locations.items[i].tree.pools.count);
        graph.most_nodes = MAX(graph.most_nodes, trace->locations.items[i].tree.nodes.count);
    }
    g_free(waits);

    exchange_each_location(exchange, links_mail, &graph);
    kinds_find(&graph);
    exchange_each_location(exchange, intervals_find, &graph);
    exchange_each_location(exchange, work_index, &graph);
    remote_waits_receive(&graph);
    exchange_each_location(exchange, explanations_find, &graph);
    costs_propagate(&graph);
    remote_waits_reply(&graph);
    critical_path_walk(&graph);
    exchange_each_location(exchange, charge_location, &graph);
    for (size_t i = 0; i < count; i++) {
        if (exchange_owns(exchange, i) && widened != trace)
            results_narrow(&graph, i);
        if (exchange_owns(exchange, i))
            blame->locations[i].waits = vertices[i].waits;
        else
            array_free(&vertices[i].waits);
        vertex_free(&vertices[i]);
    }
    reports_gather(blame, exchange);
}

void blame_free(struct blame *blame)
{
    for (size_t i = 0; i < blame->location_count; i++) {
        array_free(&blame->locations[i].waits);
        array_free(&blame->locations[i].delay_sources);
        array_free(&blame->locations[i].longest_waits);
        array_free(&blame->locations[i].critical);
    }
    g_free(blame->locations);
}
