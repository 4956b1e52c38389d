/* In a run with gaps the causes are followed in widened time, and scaled to what is known of the whole run. */
#include <math.h>

#include "analyzer/blame/graph.h"
#include "analyzer/model/stretches.h"

struct waiting_sums {
    double widened, estimated;
};

struct weighing {
    ARRAY(struct waiting_sums) sums;
    struct id_map index_by_key;
};

/* For the call path NONE, those of all. */
static struct waiting_sums *sums_find(struct weighing *weighing, uint32_t metric, uint32_t callpath)
{
    return array_find_or_add(&weighing->sums, &weighing->index_by_key, id_pair(metric, callpath), .widened = 0);
}

static double sums_ratio(const struct waiting_sums *sums)
{
    return sums->widened ? sums->estimated / sums->widened : 0;
}

static uint32_t wait_callpath(const struct location *location, const struct detection *wait)
{
    return wait_is_idle(wait) ? OUTSIDE : location_callpath(location, wait->position);
}

void waits_widen(const struct graph *graph, uint32_t index)
{
    const struct location *location = &graph->recorded->locations.items[index];
    struct vertex *vertex = &graph->vertices[index];
    struct weighing weighing = {0};
    array_each (wait, &vertex->waits) {
        *array_push(&vertex->recorded) = (struct recorded_wait){.when = {wait->from, wait->until}};
        wait->from = time_widen(graph->recorded, wait->from);
        wait->until = time_widen(graph->recorded, wait->until);
        sums_find(&weighing, wait->metric, NONE)->widened += (double)wait_counted(graph, wait);
        sums_find(&weighing, wait->metric, wait_callpath(location, wait))->widened += (double)wait_counted(graph, wait);
    }
    array_each (waiting, &location->waiting) {
        sums_find(&weighing, waiting->metric, NONE)->estimated += (double)waiting->time;
        sums_find(&weighing, waiting->metric, waiting->callpath)->estimated += (double)waiting->time;
        waiting->has_costs = sums_find(&weighing, waiting->metric, NONE)->widened;
        if (sums_find(&weighing, waiting->metric, waiting->callpath)->widened || waiting->callpath == OUTSIDE)
            waiting->time = 0;
    }
    array_each (wait, &vertex->waits) {
        struct recorded_wait *recorded = &vertex->recorded.items[wait - vertex->waits.items];
        recorded->weight = sums_ratio(sums_find(&weighing, wait->metric, NONE));
        recorded->weight_at_path = sums_ratio(sums_find(&weighing, wait->metric, wait_callpath(location, wait)));
    }
    array_free(&weighing.sums);
    id_map_free(&weighing.index_by_key);
}

void results_narrow(const struct graph *graph, uint32_t index)
{
    const struct vertex *vertex = &graph->vertices[index];
    for (size_t i = 0; i < vertex->waits.count; i++) {
        vertex->waits.items[i].from = vertex->recorded.items[i].when.from;
        vertex->waits.items[i].until = vertex->recorded.items[i].when.until;
    }
    const struct trace *trace = graph->recorded;
    __auto_type critical = &graph->result->locations[index].critical;
    __auto_type widened = *critical;
    *critical = (__typeof__(widened)){0};
    array_each (part, &widened) {
        for (size_t i = array_count_leading(stretch, &trace->stretches, stretch->widened.from < part->until);
             i-- > 0 && trace->stretches.items[i].widened.until > part->from;) {
            const struct common_stretch *common = &trace->stretches.items[i];
            struct stretch kept = stretch_narrow(common, (struct stretch){MAX(part->from, common->widened.from),
                                                                          MIN(part->until, common->widened.until)});
            if (kept.from < kept.until)
                *array_push(critical) = kept;
        }
    }
    array_free(&widened);
}

/*
 * A node is taken to be on the critical path for the same part of its exact time as of its widened time. One that no
 * stretch shows is like its call path's other nodes, such as other pools of samples, or else like its kind on the
 * location.
 */
void critical_path_scale(const struct graph *graph, uint32_t index, struct sum_table *table)
{
    const struct location *location = &graph->recorded->locations.items[index];
    const struct entry *exact = location->timeline.entries.items,
                       *widened = graph->trace->locations.items[index].timeline.entries.items;
    const struct call_node *nodes = location->tree.nodes.items;
    struct times {
        double exact, widened, critical;
    } by_kind[2] = {{0}}; /* Of other calls, and of work. */
    g_autofree struct times *by_node = g_new0(struct times, table->width);
    g_autofree struct times *by_callpath = g_new0(struct times, graph->trace->tree.nodes.count);
    for (size_t i = 0; i + 1 < location->timeline.entries.count; i++) {
        by_node[exact[i].node].exact += (double)during_stay(graph->recorded, location, i);
        by_node[exact[i].node].widened +=
            (double)during_length(graph->trace, (struct stretch){widened[i].time, widened[i + 1].time});
    }
    int64_t *critical = sum_table_row(table, METRIC_CRITICAL_PATH);
    for (uint32_t node = OUTSIDE + 1; node < table->width; node++) {
        struct times *sums[] = {&by_callpath[nodes[node].callpath], &by_kind[kind_is_work(nodes[node].kind)]};
        for (size_t i = 0; i < G_N_ELEMENTS(sums); i++) {
            sums[i]->widened += by_node[node].widened;
            sums[i]->critical += (double)critical[node];
        }
    }
    uint32_t count = table->cursor.slicing->count;
    g_autofree double *weights = g_new(double, count);
    for (uint32_t node = OUTSIDE + 1; node < table->width; node++) {
        const struct times *like = by_callpath[nodes[node].callpath].widened ? &by_callpath[nodes[node].callpath]
                                                                             : &by_kind[kind_is_work(nodes[node].kind)];
        if (critical[node]) {
            critical[node] = llround((double)critical[node] / by_node[node].widened * by_node[node].exact);
            int64_t *series = table->series ? sum_table_series(table, METRIC_CRITICAL_PATH, node) : NULL;
            for (uint32_t i = 0; series && i < count; i++)
                weights[i] = (double)series[i];
            if (series)
                series_apportion(series, critical[node], weights, count);
        } else if (!by_node[node].widened && like->widened) {
            sum_table_spread(table, METRIC_CRITICAL_PATH, node,
                             llround(like->critical / like->widened * by_node[node].exact), graph->phase);
        }
    }
}
