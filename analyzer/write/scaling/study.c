/* The figures of the whole runs, and what follows from them. */
#include "analyzer/write/scaling/study.h"

#include <math.h>
#include <string.h>

#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"

/* Computation that grows with this power of the cores is taken for a growing problem. */
static const double WEAK_EXPONENT = 0.8;
static const double LEAST_EFFICIENCY = 0.5, NOTABLE_SHARE = 0.05;

static const struct factor thread_factors[] = {
    {NULL, "global", "Global efficiency", 0},
    {NULL, "parallel", "Parallel efficiency", 1},
    {NULL, "load_balance", "Load balance", 2},
    {NULL, "communication", "Communication", 2},
    {NULL, "serialisation", "Serialisation", 3},
    {NULL, "transfer", "Transfer", 3},
    {NULL, "computational_scalability", "Computational scalability", 1},
    {"mpi", "parallel", "Parallel efficiency of MPI", 0},
    {"openmp", "parallel", "Parallel efficiency of threads", 0},
    {NULL, "running", "Running on a CPU", 0},
    {0},
};

static const struct factor device_factors[] = {
    {NULL, "global", "Global efficiency", 0},
    {NULL, "parallel", "Device efficiency", 1},
    {NULL, "load_balance", "Load balance", 2},
    {NULL, "communication", "Time in kernels, not copies", 2},
    {NULL, "orchestration", "Time kept busy", 2},
    {NULL, "computational_scalability", "Computational scalability", 1},
    {"mpi", "parallel", "Parallel efficiency of MPI", 0},
    {0},
};

const json_t *factor_value(const struct factor *factor, const struct sized_run *run)
{
    const json_t *value =
        json_object_get(factor->group ? json_object_get(run->efficiency, factor->group) : run->efficiency, factor->key);
    return json_is_number(value) ? value : NULL;
}

bool factor_is_shown(const struct factor *factor, const struct study *study)
{
    array_each (run, &study->runs)
        if (factor_value(factor, run) &&
            (!g_str_equal(factor->key, "running") || json_number_value(factor_value(factor, run)) < 0.995))
            return true;
    return false;
}

static double size_ratio(const struct study *study, const struct sized_run *run)
{
    return (double)run->size / study->runs.items->size;
}

double study_scaled_speedup(const struct study *study, const struct sized_run *run)
{
    return run->speedup * (study->scaling == SCALING_WEAK ? size_ratio(study, run) : 1);
}

/* Waiting for a core passes for computation, and on a crowded node it grows with the threads as well. */
static double work_of(const struct study *study, const struct sized_run *run)
{
    if (study->counts_devices)
        return run->in_kernels;
    return fmax(run->useful - run->without_core, run->useful / 1000) + run->in_kernels;
}

/* Whether its threads' factors leave out a part of the work that matters. */
static bool works_on_devices(const struct sized_run *run)
{
    return run->in_kernels > NOTABLE_SHARE * run->devices * run->duration ||
           run->in_runtime > NOTABLE_SHARE * run->ranks * run->duration;
}

/* Devices are the size if they do notable work, every run has some, and their number is what differs. */
static void choose_unit(struct study *study)
{
    bool all_have = true, differ = false, matter = false;
    array_each (run, &study->runs) {
        all_have &= run->in_kernels > 0;
        differ |= run->devices != study->runs.items->devices;
        matter |= works_on_devices(run);
    }
    study->counts_devices = all_have && differ && matter;
    study->factors = study->counts_devices ? device_factors : thread_factors;
    array_each (run, &study->runs) {
        run->size = study->counts_devices ? run->devices : run->cores;
        if (!study->counts_devices)
            continue;
        json_auto_t *of_threads = run->efficiency;
        run->efficiency = json_deep_copy(json_object_get(run->result.fields, "device_efficiency"));
        if (run->ranks > 1 && json_object_get(of_threads, "mpi"))
            json_object_set(run->efficiency, "mpi", json_object_get(of_threads, "mpi"));
        run->useful = run->in_kernels;
    }
}

static void choose_scaling(struct study *study, enum scaling given)
{
    double growth = work_of(study, study->largest) / work_of(study, study->runs.items),
           sizes = size_ratio(study, study->largest);
    study->is_assumed = given == SCALING_UNKNOWN;
    study->scaling = given ?: growth >= pow(sizes, WEAK_EXPONENT) ? SCALING_WEAK : SCALING_STRONG;
    bool is_weak = study->scaling == SCALING_WEAK;
    GString *text = g_string_new("Strong scaling (the same problem at every size)");
    if (is_weak)
        g_string_printf(text, "Weak scaling (the problem grows with the %ss)", study_unit(study));
    g_autofree char *largest = text_count(study->largest->size, study_unit(study)),
                    *first = text_number(study->runs.items->size);
    if (study->is_assumed)
        g_string_append_printf(text, " is assumed: the total %s on %s is %.2f times that on %s. %s",
                               study->counts_devices ? "time in kernels" : "computation", largest, growth, first,
                               is_weak ? "If the problem stayed the same, give `--strong`."
                                       : "If the problem grew, give `--weak`.");
    else
        g_string_append_printf(text, ", as `%s` says.", is_weak ? "--weak" : "--strong");
    study->assumption = g_string_free(text, FALSE);
}

static void compare_with_first(struct study *study)
{
    const struct sized_run *first = study->runs.items;
    array_each (run, &study->runs) {
        run->speedup = first->duration / run->duration;
        run->ideal = study->scaling == SCALING_WEAK ? 1 : 1 / size_ratio(study, run);
        if (!run->useful)
            continue;
        double scalability = first->useful * run->ideal * size_ratio(study, run) / run->useful;
        json_object_set_new(run->efficiency, "computational_scalability", json_real(scalability));
        json_object_set_new(run->efficiency, "global",
                            json_real(scalability * json_number_value(json_object_get(run->efficiency, "parallel"))));
    }
}

/* The knee of the curve: up to the greatest product of speed-up and efficiency, cores bring more than they cost. */
static void find_worthwhile(struct study *study)
{
    double best = 0;
    array_each (run, &study->runs) {
        double speedup = study_scaled_speedup(study, run), efficiency = speedup / size_ratio(study, run);
        if (efficiency >= LEAST_EFFICIENCY && speedup * efficiency > best) {
            best = speedup * efficiency;
            study->worthwhile = run;
        }
    }
}

/* Among the factors that are not products of others. */
static void append_worst_factor(GString *text, const struct study *study)
{
    const struct factor *worst = NULL;
    double from = 1, to = 1 - NOTABLE_SHARE;
    for (const struct factor *factor = study->factors + 1; factor->depth; factor++) {
        const json_t *was = factor_value(factor, study->runs.items), *is = factor_value(factor, study->largest);
        bool is_product = factor[1].depth > factor->depth && factor_value(factor + 1, study->runs.items) &&
                          factor_value(factor + 1, study->largest);
        if (was && is && !is_product && json_number_value(is) * from < to * json_number_value(was)) {
            worst = factor;
            from = json_number_value(was);
            to = json_number_value(is);
        }
    }
    if (worst)
        g_string_append_printf(text, " Over all sizes, %c%s falls most, from %.0f%% to %.0f%%.",
                               g_ascii_tolower(*worst->name), worst->name + 1, 100 * from, 100 * to);
}

static void judge(struct study *study)
{
    const struct sized_run *first = study->runs.items, *best = study->worthwhile, *next = best;
    while (next < study->largest && next->size == best->size)
        next++;
    const char *unit = study_unit(study);
    g_autofree char *size = text_count(best->size, unit), *larger = text_count(next->size, unit);
    GString *text = g_string_new(NULL);
    double gain = best->duration / next->duration;
    if (best == study->largest)
        g_string_printf(text, "More %ss pay up to %s, the largest size that was measured.", unit, size);
    else
        g_string_printf(text, "Beyond %s, more are mostly wasted: on %s the run ", size, larger);
    if (best != study->largest && gain > 1)
        g_string_append_printf(text, "is only %.2f times as fast, for %.2f times the %s hours.", gain,
                               (double)next->size / best->size / gain, unit);
    else if (best != study->largest)
        g_string_append_printf(text, "takes %.2f times as long.", 1 / gain);
    if (study_scaled_speedup(study, next) < LEAST_EFFICIENCY * size_ratio(study, next))
        g_string_append(text, " It keeps less than half of the first run's global efficiency.");
    bool are_factors_whole = true;
    array_each (run, &study->runs)
        are_factors_whole &= study->counts_devices || !works_on_devices(run);
    if (are_factors_whole)
        append_worst_factor(text, study);
    double parallel = json_number_value(json_object_get(first->efficiency, "parallel"));
    if (parallel < LEAST_EFFICIENCY && study->counts_devices)
        g_string_append_printf(text, " Even the smallest run has a device efficiency of only %.0f%%.", 100 * parallel);
    else if (parallel < LEAST_EFFICIENCY && first->cores > 1 && are_factors_whole)
        g_string_append_printf(text,
                               " Even the smallest run has a parallel efficiency of only %.0f%%, so try fewer cores.",
                               100 * parallel);
    study->verdict = g_string_free(text, FALSE);
}

static bool differs(const json_t *a, const json_t *b)
{
    return (a || b) && !json_equal(a, b);
}

/* The first of a list of descriptions in the field "run", or NULL. */
static const char *described(const struct sized_run *run, const char *key)
{
    const json_t *list = json_object_get(json_object_get(run->result.fields, "run"), key);
    return json_string_value(json_object_get(json_array_get(list, 0), "text"));
}

static bool is_described_otherwise(const struct study *study, const struct sized_run *run, const char *key)
{
    const char *own = described(run, key), *first = described(study->runs.items, key);
    return own && first && !g_str_equal(own, first);
}

enum doubt {
    GPU,
    DEVICES,
    CROWDED,
    HELPERS,
    PREDICTED,
    ESTIMATED,
    STRETCH,
    REGION,
    PROCESSOR,
    ARGUMENTS,
    REPEAT,
    DOUBTS
};

static void add_notes(struct study *study)
{
    static const char *const sentences[DOUBTS] = {
        [GPU] = "A GPU was not recorded, so only the times hold, and not the efficiencies",
        [DEVICES] = "A device does a part of the work. The factors count waiting for it as lost, so go by the times",
        [CROWDED] = "Threads waited for a core, so the figures show a crowded machine as well as the program",
        [HELPERS] = "Threads that hardly compute count as cores too, which lowers the load balance",
        [PREDICTED] = "The run is a prediction",
        [ESTIMATED] = "Waiting, serialisation, transfer and the critical path are estimates, as the trace has gaps",
        [STRETCH] = "Only one stretch of the run counts, which has to hold the same steps at every size",
        [REGION] = "Another part of the program counts (--region) than in the first run",
        [PROCESSOR] = "The processor is not that of the first run",
        [ARGUMENTS] = "The command is not that of the first run, so check that the problem is the same"};
    const json_t *region = json_object_get(study->runs.items->result.fields, "only_region");
    if (json_is_string(region))
        warn(study->notes, "Only the time within `%s` counts.", json_string_value(region));
    if (study->counts_devices)
        warn(study->notes, "A device that several ranks share counts once for each of them.");
    for (enum doubt doubt = 0; doubt < DOUBTS; doubt++) {
        g_autoptr(GString) names = g_string_new(NULL);
        array_each (run, &study->runs) {
            const json_t *fields = run->result.fields;
            const json_t *totals = json_object_get(json_object_get(fields, "working_phase"), "totals");
            bool lacks_gpu = json_object_get(json_object_get(fields, "run"), "unrecorded_gpu") &&
                             !json_is_object(json_object_get(fields, "efficiency"));
            const bool applies[DOUBTS] = {[GPU] = lacks_gpu,
                                          [CROWDED] = json_number_value(json_object_get(totals, "core_wait")) >
                                                      NOTABLE_SHARE * run->cores * run->duration,
                                          [DEVICES] = !lacks_gpu && !study->counts_devices && works_on_devices(run),
                                          [HELPERS] = run->helpers && !study->counts_devices,
                                          [PREDICTED] = json_object_get(fields, "what_if"),
                                          [ESTIMATED] = json_object_get(fields, "estimates"),
                                          [STRETCH] = json_object_get(fields, "during"),
                                          [REGION] = differs(json_object_get(fields, "only_region"), region),
                                          [PROCESSOR] = is_described_otherwise(study, run, "processors"),
                                          [ARGUMENTS] = study->scaling == SCALING_STRONG &&
                                                        is_described_otherwise(study, run, "programs"),
                                          [REPEAT] = study_is_repeat(study, run)};
            if (applies[doubt])
                g_string_append_printf(names, "%s%s", names->len ? ", " : "", run->name);
        }
        if (names->len && doubt == REPEAT)
            warn(study->notes, "%s: A faster run has as many %ss, and counts for that size.", names->str,
                 study_unit(study));
        else if (names->len)
            warn(study->notes, "%s: %s.", names->str, sentences[doubt]);
    }
}

static bool run_before(const struct sized_run *a, const struct sized_run *b)
{
    if (a->size != b->size)
        return a->size < b->size;
    return a->duration != b->duration ? a->duration < b->duration : strcmp(a->name, b->name) < 0;
}

bool study_finish(struct study *study, enum scaling scaling, GError **error)
{
    choose_unit(study);
    array_sort(&study->runs, run_before(a, b));
    for (study->largest = array_last(&study->runs); study_is_repeat(study, study->largest);)
        study->largest--;
    if (study->largest == study->runs.items) {
        g_autofree char *size = text_count(study->largest->cores, "thread");
        return fail(error, "every run has %s, and --scaling needs two sizes; --diff compares runs of one size", size);
    }
    study->notes = g_ptr_array_new_with_free_func(g_free);
    study->strings = g_string_chunk_new(4096);
    choose_scaling(study, scaling);
    compare_with_first(study);
    find_worthwhile(study);
    judge(study);
    add_notes(study);
    study_find_limits(study);
    return true;
}

static void limits_free(limit_array *limits)
{
    array_each (limit, limits) {
        g_free(limit->times);
        g_free(limit->growth);
    }
    array_free(limits);
}

void study_free(struct study *study)
{
    array_each (run, &study->runs) {
        g_free(run->name);
        g_free(run->amounts);
        json_decref(run->efficiency);
        result_free(&run->result);
    }
    array_free(&study->runs);
    array_free(&study->callpaths);
    limits_free(&study->limits);
    limits_free(&study->waits);
    g_free(study->assumption);
    g_free(study->verdict);
    g_clear_pointer(&study->notes, g_ptr_array_unref);
    g_clear_pointer(&study->strings, g_string_chunk_free);
}
