/*
 * The call paths that stop the scaling. The critical path is as long as the run and has no waiting, so what the run
 * loses can be divided among the call paths on it. A mean over the threads would blame the calls that wait instead.
 */
#include <math.h>

#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"
#include "analyzer/write/diff/comparison.h"
#include "analyzer/write/scaling/study.h"

enum { MOST_LIMITS = 20 };

/* Of the largest run: a smaller loss is within the noise. */
static const double SMALLEST_LOSS = 0.01;
/* Of a call path's time in the largest run: with less, it is as good as absent. */
static const double SMALLEST_TIME = 0.01;
/* How far a time may be from a law that is said to describe it, as a logarithm. */
static const double TOLERANCE = 0.1;

static bool is_loop(const struct result *result, uint32_t callpath)
{
    const json_t *region =
        json_array_get(json_object_get(result->fields, "regions"), result->callpaths.items[callpath].region);
    return g_strcmp0(json_string_value(json_object_get(region, "kind")), "loop") == 0;
}

static struct diff pair_with_largest(const struct study *study, const struct sized_run *run)
{
    struct diff pair = {.runs = {{.result = &run->result}, {.result = &study->largest->result}},
                        .strings = study->strings};
    diff_pair_callpaths(&pair);
    return pair;
}

/*
 * Returns the study's call path for each of the largest run's. Loops count for their function, since samples fall
 * into them a little differently in every run.
 */
static uint32_t *list_callpaths(struct study *study)
{
    const struct result *result = &study->largest->result;
    struct diff pair = pair_with_largest(study, study->largest);
    uint32_t *listed = g_new0(uint32_t, result->callpaths.count);
    struct id_map known = {0};
    for (uint32_t i = 0; i < result->callpaths.count; i++) {
        uint32_t parent = result->callpaths.items[i].parent, merged = pair.runs[AFTER].shared_callpaths[i];
        listed[i] = parent != NONE && is_loop(result, i) ? listed[parent] : id_map_number(&known, merged);
        if (listed[i] < study->callpaths.count)
            continue;
        *array_push(&study->callpaths) = pair.callpaths.items[merged];
        array_last(&study->callpaths)->parent = parent == NONE ? NONE : listed[parent];
    }
    id_map_free(&known);
    diff_free_pairs(&pair);
    return listed;
}

/* What a root has beyond the run's duration lies before MPI_Init or after MPI_Finalize. Returns what the other call
 * paths have beyond it. */
static double trim_roots(const struct sized_run *run, enum amount amount, double total)
{
    double roots = 0;
    for (size_t i = 0; i < run->result.callpaths.count; i++) {
        if (run->result.callpaths.items[i].parent == NONE)
            roots += run->amounts[i].of[amount];
        else
            total -= run->amounts[i].of[amount];
    }
    for (size_t i = 0; roots > 0 && i < run->result.callpaths.count; i++)
        if (run->result.callpaths.items[i].parent == NONE)
            run->amounts[i].of[amount] *= CLAMP(total / roots, 0, 1);
    return -total;
}

/* A run's amounts by the study's call paths. */
static struct amounts *gather(struct study *study, const struct sized_run *run, const uint32_t *listed)
{
    struct diff pair = pair_with_largest(study, run);
    if (run != study->largest && !diff_is_one_program(&pair))
        warn(study->notes, "%s and %s have none of their own functions in common. Are they runs of one program?",
             run->name, study->largest->name);
    g_autofree uint32_t *targets = g_new(uint32_t, pair.callpaths.count);
    for (size_t i = 0; i < pair.callpaths.count; i++)
        targets[i] = NONE;
    for (size_t i = 0; i < study->largest->result.callpaths.count; i++)
        targets[pair.runs[AFTER].shared_callpaths[i]] = listed[i];
    double excess = trim_roots(run, CRITICAL, run->duration);
    if (excess > SMALLEST_LOSS * run->duration && !json_object_get(run->result.fields, "only_region") &&
        !json_object_get(run->result.fields, "estimates")) {
        g_autofree char *time = text_seconds(excess);
        warn(study->notes, "%s: The call paths include %s from before MPI_Init or after MPI_Finalize.", run->name,
             time);
    }
    trim_roots(run, SUM_TIME, run->duration * run->cores);
    struct amounts *gathered = g_new0(struct amounts, study->callpaths.count);
    for (uint32_t i = 0; i < run->result.callpaths.count; i++) {
        uint32_t owner = i;
        while (is_loop(&run->result, owner) && run->result.callpaths.items[owner].parent != NONE)
            owner = run->result.callpaths.items[owner].parent;
        uint32_t target = targets[pair.runs[BEFORE].shared_callpaths[owner]];
        for (enum amount amount = 0; target != NONE && amount < AMOUNTS; amount++)
            gathered[target].of[amount] += run->amounts[i].of[amount];
    }
    diff_free_pairs(&pair);
    return gathered;
}

struct point {
    double size, time;
};

/* Whether the times are in proportion to the sizes raised to the exponent, or else to their logarithm. */
static bool follows(const struct point *points, size_t count, double exponent, bool is_logarithm)
{
    double least = INFINITY, most = -INFINITY;
    for (const struct point *point = points; point < points + count; point++) {
        double factor = log(point->time / (is_logarithm ? log(point->size) : pow(point->size, exponent)));
        least = fmin(least, factor);
        most = fmax(most, factor);
    }
    return most - least <= TOLERANCE;
}

/* The law that holds for the most sizes up to the largest. Two sizes fit any law, so they get only their ratio. */
static void describe_growth(struct limit *limit, const struct study *study)
{
    g_autofree struct point *all = g_new0(struct point, study->runs.count);
    size_t count = 0;
    array_each (run, &study->runs)
        if (!study_is_repeat(study, run))
            all[count++] = (struct point){run->size, limit->times[run - study->runs.items]};
    const struct point *last = all + count - 1, *first = last;
    while (first > all && first[-1].time > SMALLEST_TIME * last->time)
        first--;
    bool is_logarithm = false;
    for (limit->exponent = NAN; first < last; first++) {
        count = last - first + 1;
        limit->exponent = log(last->time / first->time) / log(last->size / first->size);
        is_logarithm = count > 2 && first->size > 1 && limit->exponent > 0 && follows(first, count, 0, true);
        if (is_logarithm || follows(first, count, limit->exponent, false))
            break;
    }
    GString *text = g_string_new(NULL);
    double ratio = last->time / first->time;
    if (first == last)
        g_string_assign(text, "first appears");
    else if (follows(first, count, 0, false) && fabs(limit->exponent) < 2 * TOLERANCE)
        g_string_assign(text, "stays the same");
    else if (is_logarithm)
        g_string_printf(text, "grows as log(%ss)", study_unit(study));
    else if (count > 2)
        g_string_printf(text, "%s as %ss^%.2f", ratio > 1 ? "grows" : "shrinks", study_unit(study), limit->exponent);
    else if (ratio >= 2)
        g_string_printf(text, "grows %.1f-fold", ratio);
    else
        g_string_printf(text, "%s by %.0f%%", ratio > 1 ? "grows" : "shrinks", 100 * fabs(ratio - 1));
    g_autofree char *size = text_count((uint64_t)first->size, study_unit(study));
    if (first > all)
        g_string_append_printf(text, first == last ? " at %s" : " from %s on", size);
    limit->growth = g_string_free(text, FALSE);
}

/*
 * Of work that threads or devices share, given as the means of the first and the largest run, and the latter's sum and
 * most on any one.
 */
struct shared_work {
    double first_mean, mean, sum, most, critical;
};

static const char *find_cause_of_work(const struct study *study, struct shared_work work)
{
    /* Two threads that call it from two lines have it each alone, but side by side. */
    if (work.most > 0.97 * work.sum && (!study->follows_critical_path || work.critical > 0.75 * work.sum))
        return "serial";
    /* The loss in three parts: the mean one has too much, the busiest has more, and the critical path still more. */
    double more = work.mean - study->largest->ideal * work.first_mean;
    double uneven = work.most - work.mean, in_turn = work.critical - work.most;
    return more >= fmax(uneven, in_turn) ? "more computation" : uneven >= in_turn ? "imbalance" : "serialisation";
}

static const char *find_cause(const struct study *study, const struct amounts *first, const struct amounts *last)
{
    const double *sums = last->of, cores = study->largest->cores, half = (sums[SUM_TIME] - sums[SUM_WAITING]) / 2;
    if (sums[SUM_COPIES])
        return "copies";
    if (sums[SUM_KERNELS])
        return find_cause_of_work(study,
                                  (struct shared_work){first->of[SUM_KERNELS] / MAX(study->runs.items->devices, 1),
                                                       sums[SUM_KERNELS] / MAX(study->largest->devices, 1),
                                                       sums[SUM_KERNELS], sums[MOST_KERNELS], sums[CRITICAL]});
    if (sums[SUM_DEVICE_RUNTIME] > sums[SUM_TIME] / 2)
        return "GPU runtime";
    if (sums[SUM_COMP] < half)
        return sums[SUM_MPI] > half ? "communication" : sums[SUM_FILES] > half ? "file access" : "threads or overhead";
    if (fmin(sums[SUM_CORE_WAIT], sums[SUM_OFF_CPU]) > half)
        return "no core free";
    return find_cause_of_work(study, (struct shared_work){first->of[SUM_COMP] / study->runs.items->cores,
                                                          sums[SUM_COMP] / cores, sums[SUM_COMP], sums[MOST_COMP],
                                                          sums[CRITICAL]});
}

static double time_of(const struct sized_run *run, const struct amounts *amounts, enum amount amount)
{
    return amounts->of[amount] / (amount == CRITICAL ? 1 : run->cores);
}

static limit_array list_limits(const struct study *study, struct amounts *const *by_run, enum amount amount)
{
    const struct sized_run *runs = study->runs.items, *largest = study->largest;
    const struct amounts *first = by_run[0], *last = by_run[largest - runs];
    limit_array limits = {0};
    for (uint32_t i = 0; i < study->callpaths.count; i++) {
        double loss = time_of(largest, &last[i], amount) - largest->ideal * time_of(runs, &first[i], amount);
        if (loss >= SMALLEST_LOSS * largest->duration)
            *array_push(&limits) = (struct limit){
                i, .loss = loss, .cause = amount == SUM_WAITING ? NULL : find_cause(study, &first[i], &last[i])};
    }
    array_sort(&limits, a->loss > b->loss);
    limits.count = MIN(limits.count, MOST_LIMITS);
    array_each (limit, &limits) {
        limit->times = g_new(double, study->runs.count);
        for (size_t run = 0; run < study->runs.count; run++)
            limit->times[run] = time_of(&runs[run], &by_run[run][limit->callpath], amount);
        describe_growth(limit, study);
    }
    return limits;
}

void study_find_limits(struct study *study)
{
    g_autofree uint32_t *listed = list_callpaths(study);
    g_autoptr(GPtrArray) by_run = g_ptr_array_new_with_free_func(g_free);
    study->follows_critical_path = true;
    array_each (run, &study->runs) {
        g_ptr_array_add(by_run, gather(study, run, listed));
        study->follows_critical_path &= run->has_critical_path;
    }
    struct amounts *const *amounts = (struct amounts *const *)by_run->pdata;
    study->limits = list_limits(study, amounts, study->follows_critical_path ? CRITICAL : SUM_TIME);
    study->waits = list_limits(study, amounts, SUM_WAITING);
}
