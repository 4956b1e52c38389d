#include "analyzer/findings/diagnosis/candidates.h"

#include <math.h>

#include "analyzer/findings/overhead.h"
#include "analyzer/replay/sum_table.h"

bool candidate_holds(const struct candidate *candidate, uint32_t callpath)
{
    size_t i = array_count_leading(own, &candidate->callpaths, *own < callpath);
    return i < candidate->callpaths.count && candidate->callpaths.items[i] == callpath;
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
    return cube_rows_sum(candidate->input->cube, metric, candidate->callpaths.items, candidate->callpaths.count,
                         candidate->input->trace->locations.count);
}

static bool is_peer(const struct candidate *candidate, const struct location *location, patan_time work)
{
    if (candidate->is_kernel)
        return work > 0;
    return location_is_active_thread(location) && (candidate->is_threaded || location->info.thread == 0);
}

static void candidate_compare_peers(struct candidate *candidate)
{
    const struct trace *trace = candidate->input->trace;
    g_autofree patan_time *work = g_new0(patan_time, trace->locations.count);
    cell_array times = candidate_row(candidate, candidate->is_kernel ? METRIC_DEVICE_KERNELS : METRIC_EXECUTION);
    cell_array waits = candidate_row(candidate, METRIC_WAIT_DIRECTNESS);
    array_each (cell, &times) {
        /* A device's first stream stands for all. */
        uint32_t device = trace->locations.items[cell->location].info.device;
        uint32_t peer = device == NONE ? cell->location : trace->devices.items[device].streams.items[0];
        work[peer] = sum_saturated(work[peer], cell->value);
        candidate->is_threaded |= !candidate->is_kernel && trace->locations.items[cell->location].info.thread > 0;
    }
    array_each (cell, &waits)
        work[cell->location] -= cell->value;
    array_free(&times);
    array_free(&waits);

    double sum = 0, rest = 0;
    for (uint32_t i = 0; i < trace->locations.count; i++) {
        if (!is_peer(candidate, &trace->locations.items[i], work[i]))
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
        if (is_peer(candidate, &trace->locations.items[i], work[i]) &&
            work[i] - candidate->mean > (candidate->longest - candidate->mean) / 2)
            *array_push(&candidate->slow) = i;
        else if (is_peer(candidate, &trace->locations.items[i], work[i]))
            rest += (double)work[i];
    }
    candidate->mean_of_rest = (patan_time)(rest / (double)MAX(candidate->peers - candidate->slow.count, 1));
}

/*
 * Its time on the critical path beyond the mean is what the run would lose if everyone had the mean and no other path
 * took over; but that is no more than the waiting that it causes could make up for.
 */
static void candidate_measure(struct candidate *candidate)
{
    const struct catalog *catalog = candidate->input->catalog;
    array_sort(&candidate->callpaths, *a < *b);
    candidate->peers = 0;
    candidate->longest = 0;
    candidate->slow.count = 0;
    candidate_compare_peers(candidate);
    patan_time critical = candidate_sum(candidate, METRIC_CRITICAL_PATH);
    candidate->idling = candidate_sum(candidate, METRIC_OMP_IDLE_THREADS);
    /* A pool's workers that wait for work that only main threads do are idle, as OpenMP's are outside a region. */
    candidate->pool_idling =
        candidate->is_threaded || candidate->is_kernel ? 0 : candidate_sum(candidate, METRIC_DELAY_PTHREAD);
    candidate->idling += candidate->pool_idling;
    candidate->waiting =
        candidate_sum(candidate, METRIC_DELAY) - candidate_sum(candidate, METRIC_DELAY_DEVICE) -
        candidate->pool_idling -
        candidate_sum(candidate,
                      catalog->delays.items[catalog->metrics.items[METRIC_OMP_IDLE_THREADS].delay].aggregate);
    candidate->balance_guess = MIN(critical - candidate->mean, candidate->waiting / (MAX(candidate->peers, 2) - 1));
    candidate->serial_guess = candidate->idling / candidate->phase->threads;
}

void candidate_free(struct candidate *candidate)
{
    array_free(&candidate->callpaths);
    array_free(&candidate->slow);
}

void candidate_absorb(struct candidate *candidate, struct candidate *other)
{
    patan_time guess = MAX(candidate->balance_guess, other->balance_guess);
    array_move(&candidate->callpaths, &other->callpaths);
    candidate_free(other);
    candidate_measure(candidate);
    candidate->balance_guess = MAX(candidate->balance_guess, guess);
}

struct candidate candidate_of_gpu(uint32_t call, const struct working_phase *phase, const struct findings_input *input)
{
    struct candidate candidate = {input, phase, .callpath = call};
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++)
        if (callpath_is_in_unrecorded_gpu(input->trace, callpath))
            *array_push(&candidate.callpaths) = callpath;
    candidate_measure(&candidate);
    return candidate;
}

/* ---- The search ---- */

/* A call path, with the sampled ones below it. */
struct branch {
    int64_t weight;                     /* What decides whether it is named in place of its caller. */
    int64_t promise;                    /* More than it could gain. */
    uint32_t first_child, next_sibling; /* Among the sampled ones; OUTSIDE ends the list. */
    bool is_taken;
};

/*
 * The first sweep follows the delay costs. The second looks at the work that is left, for an imbalance that causes no
 * waiting yet, because another is larger, or none that the trace shows, because the others poll.
 */
struct search {
    const struct findings_input *input;
    const struct working_phase *phase;
    bool is_second;
    struct branch *branches;
    candidate_array candidates;
};

/* Chance alone gives some location more samples than the others. */
static bool excess_is_significant(const struct candidate *candidate)
{
    cell_array samples = candidate_row(candidate, METRIC_SAMPLES);
    double on_slowest = 0;
    array_each (cell, &samples)
        on_slowest += cell->location == candidate->slowest ? (double)cell->value : 0;
    array_free(&samples);
    return !callpath_is_estimated(candidate->input->trace, candidate->callpath) ||
           (double)(candidate->longest - candidate->mean_of_rest) * sqrt(on_slowest) >= 3 * (double)candidate->longest;
}

/* How many regions two call paths have in common at their ends. */
static uint32_t shared_ending(const struct call_node *nodes, uint32_t a, uint32_t b)
{
    uint32_t count = 0;
    for (; a != OUTSIDE && b != OUTSIDE && nodes[a].region == nodes[b].region; a = nodes[a].parent, b = nodes[b].parent)
        count++;
    return count;
}

/*
 * A thread of the program's own reaches a function by another path than the main thread does. Where either has several
 * paths to it, those belong together that end most alike.
 */
static void candidate_add_other_threads(struct candidate *candidate, const struct search *search)
{
    const struct call_tree *tree = &search->input->trace->tree;
    const struct call_node *nodes = tree->nodes.items;
    uint32_t own = candidate->callpath;
    ARRAY(uint32_t) alike = {0};
    for (uint32_t other = OUTSIDE + 1; other < tree->nodes.count; other++)
        if (nodes[other].region == nodes[own].region && !nodes[other].in_team)
            *array_push(&alike) = other;
    array_each (other, &alike) {
        bool belongs = !search->branches[*other].is_taken && call_tree_common_ancestor(tree, *other, own) == OUTSIDE;
        uint32_t shared = shared_ending(nodes, own, *other);
        for (const uint32_t *rival = alike.items; belongs && rival < alike.items + alike.count; rival++)
            belongs = call_tree_common_ancestor(tree, *rival, own) != OUTSIDE
                          ? shared_ending(nodes, *rival, *other) <= shared
                          : call_tree_common_ancestor(tree, *rival, *other) == OUTSIDE ||
                                shared_ending(nodes, *rival, own) <= shared;
        if (belongs)
            *array_push(&candidate->callpaths) = *other;
    }
    array_free(&alike);
}

static void branch_try(struct search *search, uint32_t callpath)
{
    const struct call_node *node = &search->input->trace->tree.nodes.items[callpath];
    bool is_kernel = node->kind == METRIC_DEVICE_KERNELS;
    if ((node->kind != METRIC_COMP && !is_kernel) || search->branches[callpath].is_taken ||
        !gain_matters(search->phase, search->branches[callpath].promise))
        return;
    struct candidate candidate = {search->input, search->phase, callpath, .is_threaded = node->in_team && !is_kernel,
                                  .is_kernel = is_kernel};
    *array_push(&candidate.callpaths) = callpath;
    if (!node->in_team && !is_kernel && search->phase->threads > search->input->trace->processes.count)
        candidate_add_other_threads(&candidate, search);
    for (size_t i = 0; i < candidate.callpaths.count; i++)
        for (uint32_t child = search->branches[candidate.callpaths.items[i]].first_child; child != OUTSIDE;
             child = search->branches[child].next_sibling)
            if (!search->branches[child].is_taken)
                *array_push(&candidate.callpaths) = child;
    candidate_measure(&candidate);
    if (search->is_second)
        candidate.balance_guess = excess_is_significant(&candidate) ? candidate.longest - candidate.mean : 0;
    if (!gain_matters(search->phase, MAX(candidate.balance_guess, candidate.serial_guess))) {
        candidate_free(&candidate);
        return;
    }
    array_each (part, &candidate.callpaths)
        search->branches[*part].is_taken = true;
    *array_push(&search->candidates) = candidate;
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
    int64_t costs = search->branches[callpath].weight, all = search->branches[node->parent].weight;
    return costs >= (region_is_part_of_caller(region) ? all / 3 * 2 : all / 3) &&
           (region->file || callpath_is_system(trace, callpath) || !callpath_region(trace, node->parent)->file);
}

/* How much more the busiest location computes there than the others that do. */
static int64_t callpath_excess(const struct search *search, uint32_t callpath)
{
    const struct trace *trace = search->input->trace;
    bool is_kernel = trace->tree.nodes.items[callpath].kind == METRIC_DEVICE_KERNELS;
    cell_array row = cube_row(search->input->cube, is_kernel ? METRIC_DEVICE_KERNELS : METRIC_COMP, callpath);
    /* That is for the candidate to find out, since a device may run a kernel on several streams. */
    if (is_kernel)
        return cells_sum(&row);
    int64_t longest = 0;
    array_each (cell, &row)
        longest = MAX(longest, cell->value);
    size_t peers = trace->tree.nodes.items[callpath].in_team || row.count > trace->processes.count
                       ? search->phase->threads
                       : trace->processes.count;
    return longest - cells_sum(&row) / (int64_t)MAX(peers, row.count);
}

static void branches_weigh(struct search *search)
{
    const struct findings_input *input = search->input;
    const struct call_node *nodes = input->trace->tree.nodes.items;
    array_each (node, &input->trace->tree.nodes)
        search->branches[node->callpath] = (struct branch){.is_taken = search->branches[node->callpath].is_taken};
    for (uint32_t callpath = input->cube->callpath_count; callpath-- > OUTSIDE + 1;) {
        struct branch *branch = &search->branches[callpath], *parent = &search->branches[nodes[callpath].parent];
        int64_t excess = search->is_second && !branch->is_taken && search->phase->computation[callpath]
                             ? callpath_excess(search, callpath)
                             : 0;
        int64_t critical = MAX(cube_sum(input->cube, METRIC_CRITICAL_PATH, callpath),
                               cube_sum(input->cube, METRIC_OMP_IDLE_THREADS, callpath) / search->phase->threads);
        branch->weight =
            sum_saturated(branch->weight, search->is_second ? excess : cube_sum(input->cube, METRIC_DELAY, callpath));
        branch->promise = sum_saturated(branch->promise, search->is_second ? excess : critical);
        if (nodes[callpath].grade == NODE_EXACT || callpath_is_in_unrecorded_gpu(input->trace, callpath))
            continue;
        parent->weight = sum_saturated(parent->weight, branch->weight);
        parent->promise = sum_saturated(parent->promise, branch->promise);
        /* No function is to blame for time off the CPU. */
        if (callpath_region(input->trace, callpath)->role == ROLE_OFF_CPU)
            continue;
        branch->next_sibling = parent->first_child;
        parent->first_child = callpath;
    }
}

/* The most specific call paths come first. The system's own functions count for the user's around them. */
static void sweep(struct search *search)
{
    const struct trace *trace = search->input->trace;
    const struct call_node *nodes = trace->tree.nodes.items;
    size_t count = trace->tree.nodes.count;
    g_autofree bool *is_named = g_new0(bool, count);
    branches_weigh(search);
    is_named[OUTSIDE] = true;
    for (uint32_t callpath = OUTSIDE + 1; callpath < count; callpath++)
        is_named[callpath] = nodes[callpath].grade == NODE_EXACT ||
                             (is_named[nodes[callpath].parent] && is_worth_naming(search, callpath));
    for (uint32_t callpath = count; callpath-- > OUTSIDE + 1;)
        if (is_named[callpath] && (!search->phase->is_outside[callpath] || search->phase->computation[callpath]) &&
            (nodes[callpath].grade == NODE_EXACT || !callpath_is_system(trace, callpath)))
            branch_try(search, callpath);
}

candidate_array candidates_find(const struct working_phase *phase, const struct findings_input *input)
{
    g_autofree struct branch *branches = g_new0(struct branch, input->cube->callpath_count);
    struct search search = {input, phase, false, branches, {0}};
    sweep(&search);
    search.is_second = true;
    sweep(&search);
    array_sort(&search.candidates, MAX(a->balance_guess, a->serial_guess) > MAX(b->balance_guess, b->serial_guess));
    return search.candidates;
}
