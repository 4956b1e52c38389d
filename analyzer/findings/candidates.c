#include "analyzer/findings/candidates.h"

#include "analyzer/findings/overhead.h"

static int compare_callpaths(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

bool suspect_holds(const struct suspect *suspect, uint32_t callpath)
{
    return bsearch(&callpath, suspect->callpaths.items, suspect->callpaths.count, sizeof callpath, compare_callpaths);
}

int64_t suspect_sum(const struct suspect *suspect, uint32_t metric)
{
    int64_t sum = 0;
    array_each (callpath, &suspect->callpaths)
        sum = sum_saturated(sum, cube_sum(suspect->evidence->cube, metric, *callpath));
    return sum;
}

cell_array suspect_row(const struct suspect *suspect, uint32_t metric)
{
    size_t count = suspect->evidence->trace->locations.count;
    g_autofree int64_t *sums = g_new0(int64_t, count);
    array_each (callpath, &suspect->callpaths)
        cube_add_row(suspect->evidence->cube, metric, *callpath, sums);
    cell_array row = {0};
    for (uint32_t location = 0; location < count; location++)
        if (sums[location])
            *array_push(&row) = (struct cell){metric, location, sums[location]};
    return row;
}

static bool is_peer(const struct suspect *suspect, const struct location *location)
{
    return location_is_active_thread(location) && (suspect->is_threaded || location->info.thread == 0);
}

void suspect_measure(struct suspect *suspect)
{
    const struct trace *trace = suspect->evidence->trace;
    g_autofree patan_time *work = g_new0(patan_time, trace->locations.count);
    cell_array times = suspect_row(suspect, METRIC_EXECUTION);
    cell_array waits = suspect_row(suspect, METRIC_WAIT_DIRECTNESS);
    array_each (cell, &times) {
        work[cell->location] = cell->value;
        suspect->is_threaded |= trace->locations.items[cell->location].info.thread > 0;
    }
    array_each (cell, &waits)
        work[cell->location] -= cell->value;
    array_free(&times);
    array_free(&waits);

    double sum = 0, rest = 0;
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        if (!is_peer(suspect, &trace->locations.items[i]))
            continue;
        suspect->peers++;
        sum += (double)work[i];
        if (work[i] > suspect->longest) {
            suspect->longest = work[i];
            suspect->slowest = i;
        }
    }
    suspect->mean = (patan_time)(sum / MAX(suspect->peers, 1));
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        if (is_peer(suspect, &trace->locations.items[i]) &&
            work[i] - suspect->mean > (suspect->longest - suspect->mean) / 2)
            *array_push(&suspect->slow) = i;
        else if (is_peer(suspect, &trace->locations.items[i]))
            rest += (double)work[i];
    }
    suspect->mean_of_rest = (patan_time)(rest / (double)MAX(suspect->peers - suspect->slow.count, 1));
}

/* A call path, with the sampled ones below it. */
struct branch {
    int64_t delay, critical;
    uint32_t first_child, next_sibling; /* Among the sampled ones; OUTSIDE ends the list. */
    bool is_taken;
};

struct search {
    const struct evidence *evidence;
    const struct working_phase *phase;
    patan_time least;
    suspect_trial *trial;
    void *context;
    struct branch *branches;
};

static void branch_try(const struct search *search, uint32_t callpath)
{
    const struct call_node *node = &search->evidence->trace->tree.nodes.items[callpath];
    if (search->branches[callpath].critical < search->least)
        return;
    struct suspect suspect = {search->evidence, search->phase, callpath, .is_threaded = node->in_team,
                              .computes = node->kind == METRIC_COMP};
    *array_push(&suspect.callpaths) = callpath;
    for (size_t i = 0; i < suspect.callpaths.count; i++)
        for (uint32_t child = search->branches[suspect.callpaths.items[i]].first_child; child != OUTSIDE;
             child = search->branches[child].next_sibling)
            if (!search->branches[child].is_taken)
                *array_push(&suspect.callpaths) = child;
    qsort(suspect.callpaths.items, suspect.callpaths.count, sizeof callpath, compare_callpaths);
    search->branches[callpath].is_taken = search->trial(&suspect, search->context);
    array_free(&suspect.callpaths);
    array_free(&suspect.slow);
}

/*
 * A callee speaks for its caller if it has most of their costs, and one that has much of them speaks for itself. But a
 * library's function is no help to someone who has the source of the code that calls it.
 */
static bool is_worth_naming(const struct search *search, uint32_t callpath)
{
    const struct trace *trace = search->evidence->trace;
    const struct call_node *node = &trace->tree.nodes.items[callpath];
    const struct region *region = callpath_region(trace, callpath);
    if (trace->tree.nodes.items[node->parent].grade == NODE_EXACT || region->role == ROLE_OFF_CPU)
        return true;
    bool is_part = region->role == ROLE_LOOP || region->role == ROLE_INLINED;
    int64_t costs = search->branches[callpath].delay, all = search->branches[node->parent].delay;
    return costs >= (is_part ? all / 3 * 2 : all / 3) && (region->file || !callpath_region(trace, node->parent)->file);
}

void suspects_try(const struct evidence *evidence, const struct working_phase *phase, patan_time least,
                  suspect_trial *trial, void *context)
{
    const struct call_node *nodes = evidence->trace->tree.nodes.items;
    size_t count = evidence->cube->callpath_count;
    g_autofree struct branch *branches = g_new0(struct branch, count);
    g_autofree bool *is_named = g_new0(bool, count);
    struct search search = {evidence, phase, least, trial, context, branches};
    for (uint32_t callpath = count; callpath-- > OUTSIDE + 1;) {
        struct branch *branch = &branches[callpath], *parent = &branches[nodes[callpath].parent];
        branch->delay = sum_saturated(branch->delay, cube_sum(evidence->cube, METRIC_DELAY, callpath));
        branch->critical = sum_saturated(branch->critical, cube_sum(evidence->cube, METRIC_CRITICAL_PATH, callpath));
        if (nodes[callpath].grade == NODE_EXACT)
            continue;
        parent->delay = sum_saturated(parent->delay, branch->delay);
        parent->critical = sum_saturated(parent->critical, branch->critical);
        branch->next_sibling = parent->first_child;
        parent->first_child = callpath;
    }
    is_named[OUTSIDE] = true;
    for (uint32_t callpath = OUTSIDE + 1; callpath < count; callpath++)
        is_named[callpath] = nodes[callpath].grade == NODE_EXACT ||
                             (is_named[nodes[callpath].parent] && is_worth_naming(&search, callpath));
    for (uint32_t callpath = count; callpath-- > OUTSIDE + 1;) {
        if (is_named[callpath] && !phase->is_outside[callpath] && !callpath_is_overhead(evidence->trace, callpath))
            branch_try(&search, callpath);
        /* No function is to blame for time off the CPU. */
        branches[callpath].is_taken |= callpath_region(evidence->trace, callpath)->role == ROLE_OFF_CPU;
    }
}
