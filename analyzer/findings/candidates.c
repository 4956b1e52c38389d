#include "analyzer/findings/candidates.h"

#include "analyzer/findings/overhead.h"

static int compare_callpaths(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

bool candidate_holds(const struct candidate *candidate, uint32_t callpath)
{
    return bsearch(&callpath, candidate->callpaths.items, candidate->callpaths.count, sizeof callpath,
                   compare_callpaths);
}

int64_t candidate_sum(const struct candidate *candidate, uint32_t metric)
{
    int64_t sum = 0;
    array_each (callpath, &candidate->callpaths)
        sum = sum_saturated(sum, cube_sum(candidate->input->cube, metric, *callpath));
    return sum;
}

cell_array candidate_row(const struct candidate *candidate, uint32_t metric)
{
    size_t count = candidate->input->trace->locations.count;
    g_autofree int64_t *sums = g_new0(int64_t, count);
    array_each (callpath, &candidate->callpaths)
        cube_add_row(candidate->input->cube, metric, *callpath, sums);
    cell_array row = {0};
    for (uint32_t location = 0; location < count; location++)
        if (sums[location])
            *array_push(&row) = (struct cell){metric, location, sums[location]};
    return row;
}

static bool is_peer(const struct candidate *candidate, const struct location *location)
{
    return location_is_active_thread(location) && (candidate->is_threaded || location->info.thread == 0);
}

void candidate_measure(struct candidate *candidate)
{
    const struct trace *trace = candidate->input->trace;
    g_autofree patan_time *work = g_new0(patan_time, trace->locations.count);
    cell_array times = candidate_row(candidate, METRIC_EXECUTION);
    cell_array waits = candidate_row(candidate, METRIC_WAIT_DIRECTNESS);
    array_each (cell, &times) {
        work[cell->location] = cell->value;
        candidate->is_threaded |= trace->locations.items[cell->location].info.thread > 0;
    }
    array_each (cell, &waits)
        work[cell->location] -= cell->value;
    array_free(&times);
    array_free(&waits);

    double sum = 0, rest = 0;
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        if (!is_peer(candidate, &trace->locations.items[i]))
            continue;
        candidate->peers++;
        sum += (double)work[i];
        if (work[i] > candidate->longest) {
            candidate->longest = work[i];
            candidate->slowest = i;
        }
    }
    candidate->mean = (patan_time)(sum / MAX(candidate->peers, 1));
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        if (is_peer(candidate, &trace->locations.items[i]) &&
            work[i] - candidate->mean > (candidate->longest - candidate->mean) / 2)
            *array_push(&candidate->slow) = i;
        else if (is_peer(candidate, &trace->locations.items[i]))
            rest += (double)work[i];
    }
    candidate->mean_of_rest = (patan_time)(rest / (double)MAX(candidate->peers - candidate->slow.count, 1));
}

/* A call path, with the sampled ones below it. */
struct branch {
    int64_t delay, critical;
    uint32_t first_child, next_sibling; /* Among the sampled ones; OUTSIDE ends the list. */
    bool is_taken;
};

struct search {
    const struct findings_input *input;
    struct diagnosis *diagnosis;
    struct branch *branches;
};

static void branch_try(const struct search *search, uint32_t callpath)
{
    const struct call_node *node = &search->input->trace->tree.nodes.items[callpath];
    const struct working_phase *phase = &search->diagnosis->phase;
    if (search->branches[callpath].critical < MAX(phase->duration / 100 * SMALLEST_GAIN_PERCENT, 1))
        return;
    struct candidate candidate = {search->input, phase, callpath, .is_threaded = node->in_team,
                                  .computes = node->kind == METRIC_COMP};
    *array_push(&candidate.callpaths) = callpath;
    for (size_t i = 0; i < candidate.callpaths.count; i++)
        for (uint32_t child = search->branches[candidate.callpaths.items[i]].first_child; child != OUTSIDE;
             child = search->branches[child].next_sibling)
            if (!search->branches[child].is_taken)
                *array_push(&candidate.callpaths) = child;
    qsort(candidate.callpaths.items, candidate.callpaths.count, sizeof callpath, compare_callpaths);
    search->branches[callpath].is_taken = cause_examine(&candidate, search->diagnosis);
    array_free(&candidate.callpaths);
    array_free(&candidate.slow);
}

/*
 * A loop is named in place of its function if it has most of their costs, and a callee if it has a third. But a
 * library's function is no help to someone who has the source of the code that calls it.
 */
static bool is_worth_naming(const struct search *search, uint32_t callpath)
{
    const struct trace *trace = search->input->trace;
    const struct call_node *node = &trace->tree.nodes.items[callpath];
    const struct region *region = callpath_region(trace, callpath);
    if (trace->tree.nodes.items[node->parent].grade == NODE_EXACT || region->role == ROLE_OFF_CPU)
        return true;
    bool is_part = region->role == ROLE_LOOP || region->role == ROLE_INLINED;
    int64_t costs = search->branches[callpath].delay, all = search->branches[node->parent].delay;
    return costs >= (is_part ? all / 3 * 2 : all / 3) && (region->file || !callpath_region(trace, node->parent)->file);
}

void causes_find(struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct call_node *nodes = input->trace->tree.nodes.items;
    size_t count = input->cube->callpath_count;
    g_autofree struct branch *branches = g_new0(struct branch, count);
    g_autofree bool *is_named = g_new0(bool, count);
    struct search search = {input, diagnosis, branches};
    for (uint32_t callpath = count; callpath-- > OUTSIDE + 1;) {
        struct branch *branch = &branches[callpath], *parent = &branches[nodes[callpath].parent];
        branch->delay = sum_saturated(branch->delay, cube_sum(input->cube, METRIC_DELAY, callpath));
        branch->critical = sum_saturated(branch->critical, cube_sum(input->cube, METRIC_CRITICAL_PATH, callpath));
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
        if (is_named[callpath] && !diagnosis->phase.is_outside[callpath] &&
            !callpath_is_overhead(input->trace, callpath))
            branch_try(&search, callpath);
        /* No function is to blame for time off the CPU. */
        branches[callpath].is_taken |= callpath_region(input->trace, callpath)->role == ROLE_OFF_CPU;
    }
}
