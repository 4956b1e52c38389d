/*
 * File access that matters. A routine opens, writes and closes a file at several call paths, which make one finding.
 * The patterns say what is wrong with it. How fast a file system could be is not known, so the gains are bounds.
 */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/names.h"
#include "analyzer/replay/sum_table.h"
#include "analyzer/support/text.h"

/* Every program reads its input and writes its results, so the bar is higher where no pattern finds a fault. */
enum { SMALLEST_PLAIN_PERCENT = 5, MOST_PROPOSALS = 6 };
/* Smaller requests are given to the byte, as the source has them. */
enum { LARGEST_EXACT = 100000 };

#define PLAIN_ADVICE                                                                                                 \
    "Read or write less, or less often; compute meanwhile; or use a faster file system, with the file striped over " \
    "more servers."

/* What one routine does to one file, or to files whose names differ only in their numbers. */
struct access_group {
    uint32_t routine, callpath; /* The call path is the costliest. */
    ARRAY(uint32_t) callpaths;
    int64_t time, callpath_time; /* Without waiting for other ranks. */
    patan_time critical;
    bool is_scattered; /* It is all that was too small by itself. */
};

typedef ARRAY(struct access_group) group_array;

/* Python's libraries come with their source. */
static bool has_own_source(const struct region *region)
{
    return region->file && !strstr(region->file, "/lib/python") && !strstr(region->file, "/lib64/python");
}

/* A library's function is no help to someone who has the source of the code that calls it. */
static uint32_t routine_of(const struct trace *trace, uint32_t callpath)
{
    uint32_t fallback = NONE;
    for (uint32_t above = callpath; above != OUTSIDE; above = trace->tree.nodes.items[above].parent) {
        const struct region *region = callpath_region(trace, above);
        if (region->kind != METRIC_COMP || region->is_system || region->role == ROLE_LOOP)
            continue;
        if (has_own_source(region) || region->role == ROLE_ANNOTATION)
            return above;
        fallback = fallback == NONE ? above : fallback;
    }
    return fallback == NONE ? callpath : fallback;
}

static uint32_t hash_without_digits(const char *name)
{
    g_autoptr(GString) letters = g_string_new(NULL);
    for (; *name; name++)
        if (!g_ascii_isdigit(*name))
            g_string_append_c(letters, *name);
    return g_string_hash(letters);
}

/* By call path: the file with the most time on one location, or NONE. */
static uint32_t *main_files_find(const struct findings_input *input)
{
    uint32_t *files = g_new(uint32_t, input->cube->callpath_count);
    g_autofree patan_time *times = g_new0(patan_time, input->cube->callpath_count);
    memset(files, 0xff, input->cube->callpath_count * sizeof *files);
    array_each (use, &input->files->uses) {
        if (use->file != NONE && file_sums_time(&use->sums) >= times[use->callpath]) {
            times[use->callpath] = file_sums_time(&use->sums);
            files[use->callpath] = use->file;
        }
    }
    /* The POSIX calls within an MPI-IO call have no records of their own. */
    array_each (node, &input->trace->tree.nodes)
        if (node->kind == METRIC_FILE_IO && files[node->callpath] == NONE)
            files[node->callpath] = files[node->parent];
    return files;
}

static void group_add(struct access_group *group, uint32_t callpath, const struct findings_input *input)
{
    int64_t time = cube_sum(input->cube, METRIC_EXECUTION, callpath);
    time = MAX(time - cube_sum(input->cube, METRIC_WAIT_DIRECTNESS, callpath), 0);
    if (!group->callpaths.count || time > group->callpath_time) {
        group->routine = routine_of(input->trace, callpath);
        group->callpath = callpath;
        group->callpath_time = time;
    }
    *array_push(&group->callpaths) = callpath;
    group->time = sum_saturated(group->time, time);
    group->critical = sum_saturated(group->critical, cube_sum(input->cube, METRIC_CRITICAL_PATH, callpath));
}

/* Calls on one rank alone may hold up all. */
static patan_time group_weight(const struct access_group *group, const struct working_phase *phase)
{
    return MAX(group->time / phase->threads, MIN(group->time, group->critical));
}

/* The weightiest first. */
static group_array groups_find(const struct working_phase *phase, const struct findings_input *input)
{
    const struct trace *trace = input->trace;
    g_autofree uint32_t *files = main_files_find(input);
    group_array groups = {0};
    struct id_map index_by_key = {0};
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        /* A Wait's call path is point-to-point, whatever it completes. */
        if (phase->is_outside[callpath] ||
            (!kind_is_file(trace->tree.nodes.items[callpath].kind) &&
             cube_sum(input->cube, METRIC_MPI_IO, callpath) <= cube_sum(input->cube, METRIC_MPI, callpath) / 2))
            continue;
        uint64_t key = id_pair(trace->tree.nodes.items[routine_of(trace, callpath)].region,
                               files[callpath] == NONE ? 0 : hash_without_digits(trace->files.items[files[callpath]]));
        group_add(array_find_or_add(&groups, &index_by_key, key, .time = 0), callpath, input);
    }
    id_map_free(&index_by_key);
    array_sort(&groups, group_weight(a, phase) > group_weight(b, phase));
    return groups;
}

static int64_t group_sum(const struct access_group *group, uint32_t metric, const struct findings_input *input)
{
    int64_t sum = 0;
    array_each (callpath, &group->callpaths)
        sum = sum_saturated(sum, cube_sum(input->cube, metric, *callpath));
    return sum;
}

/* The next pattern after `previous` that has a third of the group's time, or NONE. */
static uint32_t next_pattern(const struct access_group *group, uint32_t previous, const struct findings_input *input)
{
    for (uint32_t metric = previous + 1; metric < input->catalog->metrics.count; metric++)
        if (catalog_has_trait(input->catalog, metric, PATAN_EXPLAINS_IO) &&
            metric_is_time(&input->catalog->metrics.items[metric]) && group_sum(group, metric, input) > group->time / 3)
            return metric;
    return NONE;
}

/* "writing 78.6 MB in 1,200 calls of 65.5 kB", and so on for each operation with a tenth of the time. */
static void append_operations(GString *text, const struct file_sums *sums)
{
    static const char *const words[] = {
        [PATAN_IO_READ] = "read",   [PATAN_IO_WRITE] = "write", [PATAN_IO_OPEN] = "open",
        [PATAN_IO_CLOSE] = "close", [PATAN_IO_SYNC] = "sync",   [PATAN_IO_OTHER] = "other call"};
    const char *separator = ": ";
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        __auto_type sum = sums->by[i];
        if (!sum.calls || (!sum.bytes && sum.time < file_sums_time(sums) / 10))
            continue;
        g_autofree char *calls = text_count(sum.calls, words[i]), *bytes = text_bytes((double)sum.bytes);
        double mean = (double)sum.bytes / (double)sum.calls;
        g_autofree char *size = mean < LARGEST_EXACT ? text_count(sum.bytes / sum.calls, "byte") : text_bytes(mean);
        g_string_append_printf(text, "%s%s", separator, calls);
        if (sum.bytes && sum.calls > 1)
            g_string_append_printf(text, " of %s%s (%s in all)", size, sum.bytes % sum.calls ? " on average" : "",
                                   bytes);
        else if (sum.bytes)
            g_string_append_printf(text, " of %s", bytes);
        separator = ", ";
    }
    g_autofree char *rate = file_sums_rate_text(sums);
    if (rate)
        g_string_append_printf(text, ", at %s", rate);
}

static void append_files(GString *text, const struct access_group *group, const struct findings_input *input)
{
    g_autofree bool *is_member = g_new0(bool, input->cube->callpath_count);
    array_each (callpath, &group->callpaths)
        is_member[*callpath] = true;
    struct file_sums all = {0};
    uint32_t costliest = NONE, count = 0;
    patan_time most = -1;
    array_each (file, &input->files->files) {
        struct file_sums sums = {0};
        span_each (index, file->uses)
            if (is_member[input->files->uses.items[index].callpath])
                file_sums_add(&sums, &input->files->uses.items[index].sums);
        file_sums_add(&all, &sums);
        if (file->file == NONE || (!file_sums_calls(&sums) && !file_sums_time(&sums)))
            continue;
        count++;
        costliest = file_sums_time(&sums) > most ? file->file : costliest;
        most = MAX(most, file_sums_time(&sums));
    }
    g_autofree char *name = count ? g_path_get_basename(input->trace->files.items[costliest]) : NULL;
    g_autofree char *others = count > 1 ? text_count(count - 1, "other file") : NULL;
    if (name)
        g_string_append_printf(text, " with `%s`%s%s", name, others ? " and " : "", others ?: "");
    append_operations(text, &all);
}

static void append_waiting(GString *text, int64_t waiting, const struct working_phase *phase)
{
    int64_t all = phase->totals[METRIC_DELAY] + phase->totals[METRIC_DELAY_UNEXPLAINED];
    g_string_append_printf(text, " It causes %.0f%% of all waiting (%.1f%% of the run).",
                           100.0 * (double)waiting / (double)MAX(all, waiting),
                           100 * working_phase_share(phase, waiting));
}

static void group_propose(proposal_array *proposals, const struct access_group *group, uint32_t pattern,
                          const struct working_phase *phase, const struct findings_input *input)
{
    const struct metric *metrics = input->catalog->metrics.items;
    const patan_metric *declared =
        pattern == NONE ? &(patan_metric){.name = "File access"} : &metrics[pattern].declared;
    int64_t waiting = group_sum(group, METRIC_DELAY, input);
    bool is_cause = waiting > group->time / 4;
    struct finding finding = {is_cause ? FINDING_CAUSE : FINDING_TRANSFER,
                              declared->remedy ?: "io",
                              pattern != NONE ? pattern : input->trace->tree.nodes.items[group->callpath].kind,
                              group->callpath,
                              group->time,
                              .changes = g_new0(char *, group->callpaths.count + 1),
                              .advice = declared->advice ?: PLAIN_ADVICE,
                              .worst.location = NONE};
    array_each (callpath, &group->callpaths) {
        finding.changes[finding.callpaths.count] = change_for_scaling(*callpath, 0);
        *array_push(&finding.callpaths) = *callpath;
    }
    cell_array row = cube_rows_sum(input->cube, METRIC_EXECUTION, group->callpaths.items, group->callpaths.count,
                                   input->trace->locations.count);
    finding_set_ranks(&finding, input->trace, &row);
    array_free(&row);

    g_autofree char *routine = name_of_region(callpath_region(input->trace, group->routine));
    g_autofree char *time = text_duration(group->time), *ranks = text_ranks(finding.ranks.items, finding.ranks.count);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: `%s` %s %s (%.1f%% of the run) on %s", declared->name, routine,
                    group->is_scattered ? "and other places spend" : "spends", time,
                    100 * working_phase_share(phase, group->time), ranks);
    append_files(text, group, input);
    g_string_append_c(text, '.');
    if (is_cause)
        append_waiting(text, waiting, phase);
    while (pattern != NONE && (pattern = next_pattern(group, pattern, input)) != NONE)
        g_string_append_printf(text, " Also: %s.", metrics[pattern].declared.name);
    finding.text = g_string_free(text, FALSE);
    proposal_add(proposals,
                 (struct proposal){finding, true, "Making it faster",
                                   .explains = delay_costs_sum(input, group->callpaths.items, group->callpaths.count)},
                 input);
}

static bool group_try(proposal_array *proposals, const struct access_group *group, const struct working_phase *phase,
                      const struct findings_input *input)
{
    if (!gain_matters(phase, group_weight(group, phase)))
        return false;
    uint32_t pattern = next_pattern(group, BASE_METRIC_COUNT - 1, input);
    if (pattern == NONE && !time_reaches(phase, group_weight(group, phase), SMALLEST_PLAIN_PERCENT))
        return false;
    group_propose(proposals, group, pattern, phase, input);
    return true;
}

proposal_array slow_files_propose(const struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct working_phase *phase = &diagnosis->phase;
    proposal_array proposals = {0};
    group_array groups = groups_find(phase, input);
    struct access_group rest = {0};
    array_each (group, &groups) {
        if (proposals.count == MOST_PROPOSALS || !group_try(&proposals, group, phase, input)) {
            rest.is_scattered = rest.callpaths.count;
            array_each (callpath, &group->callpaths)
                group_add(&rest, *callpath, input);
        }
        array_free(&group->callpaths);
    }
    if (time_reaches(phase, group_weight(&rest, phase), SMALLEST_PLAIN_PERCENT))
        group_try(&proposals, &rest, phase, input);
    array_free(&rest.callpaths);
    array_free(&groups);
    return proposals;
}
