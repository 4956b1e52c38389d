#include "analyzer/predict/scenarios.h"

#include "analyzer/predict/change.h"

struct scenarios scenarios_new(struct prediction_input *input)
{
    size_t count = input->trace->tree.nodes.count;
    struct scenarios scenarios = {input, .factors = g_malloc_n(count, sizeof *scenarios.factors),
                                  .removed = g_new0(lane_set, count), .nonblocking = g_new0(lane_set, count)};
    for (size_t callpath = 0; callpath < count; callpath++)
        for (unsigned lane = 0; lane < MOST_LANES; lane++)
            scenarios.factors[callpath][lane] = 1;
    return scenarios;
}

void scenarios_free(struct scenarios *scenarios)
{
    g_free(scenarios->factors);
    g_free(scenarios->removed);
    g_free(scenarios->nonblocking);
    array_free(&scenarios->balanced);
}

enum peers { PEER_RANKS, PEER_THREADS, PEER_STREAMS, PEER_KINDS };

static enum peers peers_of(const struct call_node *node)
{
    return node->kind == METRIC_DEVICE_KERNELS ? PEER_STREAMS : node->in_team ? PEER_THREADS : PEER_RANKS;
}

/* Work that several changes name is shared by the first alone. */
static void balance_add(struct scenarios *scenarios, const uint8_t *selection, enum peers peers)
{
    struct prediction_input *input = scenarios->input;
    size_t count = input->trace->tree.nodes.count, index = 0;
    lane_set lane = 1U << scenarios->count;
    g_autofree uint8_t *is_shared = g_new0(uint8_t, count);
    array_each (node, &input->trace->tree.nodes)
        is_shared[node->callpath] =
            selection[node->callpath] && kind_is_balanced(node->kind) && peers_of(node) == peers;
    array_each (lanes, &scenarios->balanced)
        for (size_t callpath = 0; *lanes & lane && callpath < count; callpath++)
            is_shared[callpath] &= !input->balances.items[lanes - scenarios->balanced.items].is_shared[callpath];
    if (!memchr(is_shared, true, count))
        return;
    bool has_cores = scenarios->has_cores[scenarios->count];
    while (index < input->balances.count && (input->balances.items[index].has_cores != has_cores ||
                                             memcmp(input->balances.items[index].is_shared, is_shared, count) != 0))
        index++;
    if (index == input->balances.count) {
        struct balance balance =
            balance_new(g_steal_pointer(&is_shared), has_cores, input->graph, input->trace, input->exchange);
        *array_push(&input->balances) = balance;
    }
    while (scenarios->balanced.count <= index)
        *array_push(&scenarios->balanced) = 0;
    scenarios->balanced.items[index] |= lane;
}

/* Whether the change applies to a call path that is selected, or to any if it has no name. */
static bool change_applies(const struct change *change, const struct trace *trace, uint32_t callpath,
                           const uint8_t *selection)
{
    const struct region *region = callpath_region(trace, callpath);
    switch (change->kind) {
    case CHANGE_BALANCE:
        return kind_is_balanced(region->kind);
    case CHANGE_FASTER:
        /* A function's messages do not travel faster because it computes faster, nor do its copies. */
        return kind_is_balanced(region->kind) || kind_is_file(region->kind) ||
               (selection && (selection[callpath] == SELECTED_BY_NAME ||
                              ((region->kind == METRIC_DEVICE_COPIES ||
                                region == &trace->regions.items[trace->off_cpu_in_gpu_region]) &&
                               selection[trace->tree.nodes.items[callpath].parent] == SELECTED_BY_NAME)));
    case CHANGE_NONBLOCKING:
        return region_is_blocking_send(region);
    case CHANGE_REMOVE:
        return kind_is_barrier(region->kind);
    case CHANGE_LATENCY:
    case CHANGE_ENOUGH_CORES:
        return false;
    default:
        return kind_is_transfer(region->kind) && !trace->tree.nodes.items[callpath].is_excluded;
    }
}

static bool change_add(struct scenarios *scenarios, const struct change *change, GError **error)
{
    static const char *const needs[] = {[CHANGE_BALANCE] = "computation",
                                        [CHANGE_FASTER] = "time",
                                        [CHANGE_NONBLOCKING] = "blocking send",
                                        [CHANGE_REMOVE] = "barrier"};
    const struct trace *trace = scenarios->input->trace;
    unsigned lane = scenarios->count;
    scenarios->skips_junctions |= change->kind == CHANGE_NONBLOCKING || change->kind == CHANGE_REMOVE ||
                                  change->kind == CHANGE_INDEPENDENT || change->kind == CHANGE_NO_WAITING;
    if (change->kind == CHANGE_SCALING || change->kind == CHANGE_NO_WAITING) {
        scenarios->factors[change->callpath][lane] *= change->factor;
        scenarios->removed[change->callpath] |= (change->kind == CHANGE_NO_WAITING) << lane;
        return true;
    }
    g_autofree uint8_t *selection =
        change->name ? selection_find(&scenarios->input->selector, change->name, error) : NULL;
    if (change->name && !selection)
        return false;
    bool has_applied = false;
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++) {
        if ((selection && !selection[callpath]) || !change_applies(change, trace, callpath, selection))
            continue;
        has_applied = true;
        if (change->kind == CHANGE_FASTER)
            scenarios->factors[callpath][lane] /= change->factor;
        else if (change->kind == CHANGE_NONBLOCKING)
            scenarios->nonblocking[callpath] |= 1U << lane;
        else if (change->kind != CHANGE_BALANCE)
            scenarios->factors[callpath][lane] = 0;
        if (change->kind == CHANGE_REMOVE || change->kind == CHANGE_INDEPENDENT)
            scenarios->removed[callpath] |= 1U << lane;
    }
    scenarios->latency[lane] += (double)change->latency / HOP;
    for (enum peers peers = 0; change->kind == CHANGE_BALANCE && selection && peers < PEER_KINDS; peers++)
        balance_add(scenarios, selection, peers);
    return has_applied || !change->name ||
           fail(error, "'%s' is no %s and holds none; name one that the summary or the report shows", change->name,
                needs[change->kind]);
}

bool scenario_add(struct scenarios *scenarios, const char *const *changes, GError **error)
{
    bool ok = true;
    /* First, since it decides how much work there is to balance. */
    for (const char *const *text = changes; *text; text++) {
        struct change change;
        if (change_parse(&change, *text, NULL) && change.kind == CHANGE_ENOUGH_CORES)
            scenarios->has_cores[scenarios->count] = 1;
    }
    for (; ok && *changes; changes++) {
        struct change change;
        ok = (change_parse_bound(&change, *changes) || change_parse(&change, *changes, error)) &&
             change_add(scenarios, &change, error);
    }
    scenarios->count++;
    return ok;
}
