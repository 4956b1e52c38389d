#include "harness.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/analysis/fields/analysis_result.h"
#include "analyzer/analysis/summary/summary.h"
#include "analyzer/write/writers.h"
#include "team_of_workers.h"
#include "test/builder/builder.h"

static ARRAY(struct CMUnitTest) tests;
static struct catalog *catalog;
static struct analysis result;
static GError *error;
static bool is_alone;
static GHashTable *expected[2]; /* Metric ids, by whether they had to fire. */

void test_register(struct CMUnitTest test)
{
    *array_push(&tests) = test;
}

static void forget_result(void)
{
    if (result.catalog)
        analysis_free(&result);
    result = (struct analysis){0};
    g_clear_pointer(&catalog, catalog_free);
    g_clear_error(&error);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

static int64_t series_sum(const struct series_table *table, uint32_t metric, uint32_t column)
{
    uint32_t count = result.cube.slices.slicing.count;
    const int64_t *series = series_table_find(table, metric, column, count);
    int64_t sum = 0;
    for (uint32_t slice = 0; series && slice < count; slice++) {
        assert_true(series[slice] >= 0);
        sum = sum_saturated(sum, series[slice]);
    }
    return sum;
}

/* Checked on every trace of every test. */
static void assert_slices_add_up(uint32_t metric)
{
    const struct slices *slices = &result.cube.slices;
    g_autofree int64_t *by_location = g_new0(int64_t, slices->location_count);
    for (uint32_t callpath = 0; callpath < result.cube.callpath_count; callpath++) {
        g_autofree int64_t *by_group = g_new0(int64_t, slices->group_count);
        cell_array row = cube_row(&result.cube, metric, callpath);
        array_each (cell, &row) {
            series_add(&by_location[cell->location], &cell->value, 1);
            series_add(&by_group[cell->location / slices->group_size], &cell->value, 1);
        }
        for (uint32_t group = 0; group < slices->group_count; group++)
            assert_int_equal(series_sum(&slices->by_group[group], metric, callpath), by_group[group]);
    }
    for (uint32_t location = 0; location < slices->location_count; location++)
        assert_int_equal(series_sum(&slices->by_location[location], metric, 0), by_location[location]);
}

struct repetition {
    const char *folder;
    const patan_module *module;
    struct analysis_options options;
    GString *outcome;
};

static GString *outcome_text(const struct analysis *analysis, const GError *failure)
{
    return failure ? g_string_new(failure->message) : cube_text(analysis);
}

#define COPY "copy_of_"

/* The built-in patterns as a user's modules, under other ids. Nothing may treat them differently. */
static struct catalog *catalog_of_copies(void)
{
    struct catalog *copies = catalog_new_without_patterns();
    for (size_t index = 1; index < catalog->modules.count; index++) {
        patan_module module = catalog->modules.items[index].declared;
        g_autofree patan_metric *metrics = g_memdup2(module.metrics, module.metric_count * sizeof *metrics);
        module.metrics = metrics;
        for (patan_metric *metric = metrics; metric < metrics + module.metric_count; metric++) {
            g_autofree char *id = g_strconcat(COPY, metric->id, NULL);
            g_autofree char *parent = g_strconcat(COPY, metric->parent, NULL);
            metric->id = g_intern_string(id);
            if (metric->parent && catalog_find(catalog, metric->parent) >= BASE_METRIC_COUNT)
                metric->parent = g_intern_string(parent);
        }
        catalog_add_module(copies, &module, "copy.so", NULL);
    }
    return copies;
}

static void repeat_on_worker(const struct network *network, void *context)
{
    struct repetition *repetition = context;
    struct catalog *own_catalog = repetition->module ? catalog_new() : catalog_of_copies();
    struct analysis_options options = repetition->options;
    struct analysis analysis;
    g_autoptr(GError) failure = NULL;
    options.network = network;
    options.threads = 1;
    if (repetition->module)
        catalog_add_module(own_catalog, repetition->module, "test.so", NULL);
    analysis_run(&analysis, repetition->folder, own_catalog, &options, &failure);
    if (network_leads(network))
        repetition->outcome = outcome_text(&analysis, failure);
    analysis_free(&analysis);
    catalog_free(own_catalog);
}

/* Checked on every trace of every test, too. */
static void assert_workers_agree(struct repetition repetition)
{
    static uint32_t turn;
#ifdef __SANITIZE_ADDRESS__
    /* All of them would take minutes. */
    if (turn % 7 && ++turn)
        return;
#endif
    workers_run(2 + turn++ % 2, repeat_on_worker, &repetition);
    g_autoptr(GString) alone = outcome_text(&result, error), together = repetition.outcome;
    g_string_replace(together, COPY, "", 0);
    size_t same = 0;
    while (alone->str[same] && alone->str[same] == together->str[same])
        same++;
    same -= MIN(same, 200);
    assert_string_equal(g_string_truncate(together, same + 400)->str + same,
                        g_string_truncate(alone, same + 400)->str + same);
}

static void attempt(const patan_module *module, struct analysis_options options, const char *script)
{
    forget_result();
    catalog = catalog_new();
    if (module && !catalog_add_module(catalog, module, "test.so", &error))
        return;
    g_autofree char *folder = g_dir_make_tmp("patan-test-XXXXXX", NULL);
    build_trace(folder, script);
    options.slices = options.slices ?: 5;
    analysis_run(&result, folder, catalog, &options, &error);
    if (!is_alone)
        assert_workers_agree((struct repetition){folder, module, options, NULL});
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    for (uint32_t metric = 0; !error && result.cube.slices.group_count && metric < catalog->metrics.count; metric++)
        if (result.cube.totals[metric])
            assert_slices_add_up(metric);
}

const struct analysis *analyse_with(const patan_module *module, unsigned threads, const char *script)
{
    attempt(module, (struct analysis_options){.threads = threads}, script);
    assert_string_equal(error ? error->message : "", "");
    return &result;
}

const struct analysis *analyse_once(const patan_module *module, const char *script)
{
    is_alone = true;
    analyse_with(module, 1, script);
    is_alone = false;
    return &result;
}

const struct analysis *analyse(const char *script)
{
    return analyse_with(NULL, 2, script);
}

const struct analysis *analyse_as(struct analysis_options options, const char *script)
{
    options.threads = options.threads ?: 2;
    attempt(NULL, options, script);
    assert_string_equal(error ? error->message : "", "");
    return &result;
}

const struct analysis *analyse_keeping_clocks(const char *script)
{
    return analyse_as((struct analysis_options){.keep_clocks = true}, script);
}

const struct analysis *predict_with(const patan_module *module, const char *const *changes, const char *script)
{
    attempt(module, (struct analysis_options){.threads = 1, .changes = changes}, script);
    assert_string_equal(error ? error->message : "", "");
    return &result;
}

const char *refused_change(const char *change, const char *script)
{
    attempt(NULL, (struct analysis_options){.threads = 1, .changes = CHANGES(change)}, script);
    return error ? error->message : "(no error)";
}

const char *refusal(const patan_module *module, const char *script)
{
    attempt(module, (struct analysis_options){.threads = 1}, script);
    return error ? error->message : "(no error)";
}

static bool callpath_ends_in(uint32_t callpath, const char *path)
{
    const struct trace *trace = result.trace;
    g_auto(GStrv) frames = g_strsplit(path + (*path == '^'), ">", -1);
    for (guint i = g_strv_length(frames); i-- > 0; callpath = trace->tree.nodes.items[callpath].parent) {
        const struct call_node *node = &trace->tree.nodes.items[callpath];
        g_auto(GStrv) frame = g_strsplit(frames[i], "@", 2);
        if (callpath == OUTSIDE || strcmp(frame[0], trace->regions.items[node->region].name) != 0)
            return false;
        if (frame[1] &&
            (node->site == NONE || trace->sites.items[node->site].line != g_ascii_strtoull(frame[1], NULL, 10)))
            return false;
    }
    return *path != '^' || callpath == OUTSIDE;
}

int64_t severity(const char *id, const char *path, int location)
{
    uint32_t metric = catalog_find(catalog, id);
    assert_string_equal(metric == NONE ? "(no such metric)" : id, id);
    int64_t sum = 0;
    for (uint32_t callpath = OUTSIDE + 1; callpath < result.cube.callpath_count; callpath++) {
        cell_array row = cube_row(&result.cube, metric, callpath);
        if (row.count && callpath_ends_in(callpath, path))
            array_each (cell, &row)
                sum += location == EVERYWHERE || (int)cell->location == location ? cell->value : 0;
    }
    return sum;
}

int64_t expect(const char *metric, const char *path, int location, int64_t value)
{
    if (value || (!*path && location == EVERYWHERE))
        g_hash_table_add(expected[value != 0], g_strdup(metric));
    return value;
}

bool was_expected(const char *metric, bool to_fire)
{
    return g_hash_table_contains(expected[to_fire], metric);
}

void assert_total_upwards(const char *id, int64_t value)
{
    for (uint32_t metric = catalog_find(catalog, id); metric != NONE; metric = catalog->metrics.items[metric].parent)
        assert_total(catalog->metrics.items[metric].declared.id, value);
    assert_total(id, value);
}

bool warned(const char *text)
{
    for (guint i = 0; i < result.warnings->len; i++)
        if (strstr(result.warnings->pdata[i], text))
            return true;
    return false;
}

const char *summary(void)
{
    static char *text;
    g_autoptr(GString) rendered = summary_render(&result);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", rendered->str, 0, 0);
    g_free(text);
    return text = g_strjoinv(" ", words);
}

/* An argument selects the tests whose names match it, such as "*barrier*". */
int main(int argc, char **argv)
{
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        expected[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failed = _cmocka_run_group_tests("analyzer", tests.items, tests.count, NULL, NULL);
    forget_result();
    array_free(&tests);
    return failed != 0;
}

GString *cube_text(const struct analysis *analysis)
{
    struct result written;
    g_autofree char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    result_from_analysis(&written, analysis);
    assert_true(cube_json_write(file, &written, NULL));
    result_free(&written);
    fclose(file);
    return g_string_new(text);
}

const struct finding *finding_with_remedy(const struct diagnosis *diagnosis, const char *remedy)
{
    array_each (finding, &diagnosis->findings)
        if (strcmp(finding->remedy, remedy) == 0)
            return finding;
    return NULL;
}
