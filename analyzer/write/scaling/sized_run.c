/* What a study keeps of a run. */
#include <math.h>

#include "analyzer/write/scaling/study.h"

/* Less computation than this part of the run does not need a core of its own. */
static const double HELPER_SHARE = 0.01;

/* The outermost wait states, so that each wait counts once. */
static bool is_waiting(const struct result *result, uint32_t metric)
{
    const json_t *declared = json_object_get(result->fields, "metrics");
    uint32_t outermost = NONE, root = metric;
    for (uint32_t step = metric; step != NONE; step = result->metrics.items[root = step].parent)
        if (json_is_true(json_object_get(json_array_get(declared, step), "waiting")) ||
            g_str_equal(result->metrics.items[step].id, "omp_idle_threads"))
            outermost = step;
    return outermost == metric && g_str_equal(result->metrics.items[root].id, "time");
}

/* AMOUNTS for a metric that is not needed. */
static enum amount amount_of(const struct result *result, uint32_t metric)
{
    static const char *const ids[AMOUNTS] = {[SUM_TIME] = "time",
                                             [SUM_COMP] = "comp",
                                             [SUM_FILES] = "file_io",
                                             [SUM_MPI] = "mpi",
                                             [SUM_OFF_CPU] = "off_cpu",
                                             [SUM_CORE_WAIT] = "core_wait",
                                             [CRITICAL] = "critical_path",
                                             [SUM_DEVICE_RUNTIME] = "device_runtime",
                                             [SUM_KERNELS] = "device_kernels",
                                             [SUM_COPIES] = "device_copies"};
    for (enum amount amount = 0; amount < AMOUNTS; amount++)
        if (g_strcmp0(ids[amount], result->metrics.items[metric].id) == 0)
            return amount;
    return is_waiting(result, metric) ? SUM_WAITING : AMOUNTS;
}

/* By call path: start-up and shutdown. An older cube does not list them. */
static bool *find_outside(const struct result *result)
{
    bool *is_outside = g_new0(bool, result->callpaths.count);
    const json_t *listed = json_object_get(json_object_get(result->fields, "working_phase"), "outside");
    for (size_t i = 0; i < json_array_size(listed); i++)
        if ((size_t)json_integer_value(json_array_get(listed, i)) < result->callpaths.count)
            is_outside[json_integer_value(json_array_get(listed, i))] = true;
    uint32_t start_up = result_find_metric(result, "mpi_init_exit");
    array_each (row, &result->rows) {
        if (listed || row->metric != start_up)
            continue;
        uint32_t root = row->callpath;
        while (result->callpaths.items[root].parent != NONE)
            root = result->callpaths.items[root].parent;
        is_outside[row->callpath] = is_outside[root] = true;
    }
    return is_outside;
}

struct thread_times {
    double all, useful;
    bool uses_openmp;
};

static double most_of_a_device(const struct result *result, const struct result_row *row)
{
    g_autofree double *sums = g_new0(double, row->count);
    struct id_map numbers = {0};
    double most = 0;
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        const struct result_location *stream = &result->locations.items[cell->location];
        double *sum = &sums[id_map_number(&numbers, (uint64_t)stream->rank << 32 | stream->device)];
        *sum += (double)cell->value / PATAN_SECOND;
        most = fmax(most, *sum);
    }
    id_map_free(&numbers);
    return most;
}

static void sum_rows(struct sized_run *run, struct thread_times *threads, const struct result *result)
{
    g_autofree bool *is_outside = find_outside(result);
    uint32_t final_wait = result_find_metric(result, "mpi_finalize_wait"), metric = NONE;
    uint32_t openmp = result_find_metric(result, "omp_time"), idle = result_find_metric(result, "omp_idle_threads");
    enum amount amount = AMOUNTS;
    array_each (row, &result->rows) {
        if (row->metric != metric)
            amount = amount_of(result, metric = row->metric);
        /* A root may have time both inside the working phase and outside it; see study_find_limits. */
        bool is_root = result->callpaths.items[row->callpath].parent == NONE;
        bool counts = !is_outside[row->callpath] || metric == final_wait || (is_root && amount != SUM_WAITING);
        run->has_critical_path |= amount == CRITICAL;
        double *amounts = run->amounts[row->callpath].of;
        for (size_t i = 0; i < row->count; i++) {
            struct thread_times *thread = &threads[row->cells[i].location];
            double value = fmax((double)row->cells[i].value / PATAN_SECOND, 0);
            thread->uses_openmp |= metric == openmp || metric == idle;
            thread->all += amount == SUM_TIME ? value : 0;
            const struct result_location *location = &result->locations.items[row->cells[i].location];
            if (!counts || amount == AMOUNTS || (!result_is_thread(location) && location->device == NONE))
                continue;
            amounts[amount] += value;
            amounts[MOST_COMP] = fmax(amounts[MOST_COMP], amount == SUM_COMP ? value : 0);
            thread->useful += amount == SUM_COMP || amount == SUM_FILES ? value : 0;
        }
        if (counts && amount == SUM_KERNELS)
            amounts[MOST_KERNELS] = most_of_a_device(result, row);
    }
    for (size_t i = 0; i < result->callpaths.count; i++) {
        run->without_core += fmin(run->amounts[i].of[SUM_CORE_WAIT], run->amounts[i].of[SUM_OFF_CPU]);
        run->in_runtime += run->amounts[i].of[SUM_DEVICE_RUNTIME];
    }
}

/* The run's own summary is believed. A cube that has nothing but its trees gets its factors from these. */
static void measure(struct sized_run *run, const struct thread_times *threads, const struct result *result)
{
    const json_t *phase = json_object_get(result->fields, "working_phase");
    double longest = 0, busiest = 0;
    for (size_t i = 0; i < result->locations.count; i++) {
        longest = fmax(longest, threads[i].all);
        busiest = fmax(busiest, threads[i].useful);
        run->useful += threads[i].useful;
    }
    run->duration =
        json_object_get(phase, "duration") ? json_number_value(json_object_get(phase, "duration"))
        : phase ? json_number_value(json_object_get(phase, "until")) - json_number_value(json_object_get(phase, "from"))
                : longest;
    g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    array_each (location, &result->locations) {
        const struct thread_times *thread = &threads[location - result->locations.items];
        if (!thread->all || !result_is_thread(location))
            continue;
        run->cores++;
        run->helpers += location->thread && !thread->uses_openmp && thread->useful < HELPER_SHARE * run->duration;
        run->ranks += g_hash_table_add(ranks, GUINT_TO_POINTER(location->rank));
        run->nodes += g_hash_table_add(nodes, (char *)location->node);
    }
    run->devices = result->device_count;
    run->in_kernels =
        json_number_value(json_object_get(json_object_get(result->fields, "device_efficiency"), "parallel")) *
        run->devices * run->duration;
    const json_t *stored = json_object_get(result->fields, "efficiency");
    if (json_is_object(stored))
        run->useful = json_number_value(json_object_get(stored, "parallel")) * run->cores * run->duration;
    double mean = run->useful / run->cores;
    run->efficiency = json_is_object(stored) ? json_deep_copy(stored)
                                             : json_pack("{sf sf sf}", "parallel", mean / run->duration, "load_balance",
                                                         mean / busiest, "communication", busiest / run->duration);
}

static bool is_plausible(double seconds)
{
    return seconds >= 1e-9 && seconds < 1e15;
}

bool study_add(struct study *study, const struct result *result, const char *name, GError **error)
{
    if (json_object_get(result->fields, "post_mortem"))
        return fail(error, "%s is of a run that was cut off, so its time is not that of the whole work; leave it out",
                    name);
    struct sized_run *run = array_push(&study->runs);
    *run = (struct sized_run){g_utf8_make_valid(name, -1), .result = {.fields = json_copy(result->fields)},
                              .amounts = g_new0(struct amounts, result->callpaths.count)};
    json_object_del(run->result.fields, "timeline");
    json_object_del(run->result.fields, "messages");
    g_autofree struct thread_times *threads = g_new0(struct thread_times, result->locations.count);
    sum_rows(run, threads, result);
    measure(run, threads, result);
    /* Threads that only launch and wait have no factors of their own. */
    if (!run->efficiency && is_plausible(run->in_kernels))
        run->efficiency = json_object();
    if (!run->efficiency || !run->cores || !is_plausible(run->duration) || !is_plausible(run->useful + run->in_kernels))
        return fail(error, "%s has no computation, and so no efficiency; leave it out", name);
    return result_index(&run->result, error);
}
