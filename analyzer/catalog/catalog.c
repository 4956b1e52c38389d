#include "analyzer/catalog/catalog.h"

#include "analyzer/catalog/module_options.h"

/* The build lists those of patterns/ here, with NULL at the end. */
extern const patan_module *const builtin_modules[];

enum { MAX_MODULE_METRICS = 1000, MAX_STATE_SIZE = 1 << 30 };

/* The first release's structs end with these members. */
#define OLDEST_MODULE_SIZE (offsetof(patan_module, profile) + sizeof(void (*)(void)))
#define OLDEST_METRIC_SIZE (offsetof(patan_metric, delay) + sizeof(char *))

static const patan_metric base_metrics[] = {
#define ROW(enumerator, ...) {__VA_ARGS__},
#include "analyzer/catalog/base_metric_table.h"
};

PATAN_MODULE(base_metrics, .state_size = 0);

uint32_t catalog_find(const struct catalog *catalog, const char *id)
{
    gpointer index;
    return g_hash_table_lookup_extended(catalog->metric_by_id, id, NULL, &index) ? GPOINTER_TO_UINT(index) : NONE;
}

const char *metric_unit_name(const struct metric *metric)
{
    return metric_is_time(metric) ? "s" : metric->declared.unit == PATAN_BYTES ? "bytes" : "occ";
}

static const char *catalog_keep(struct catalog *catalog, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? g_string_chunk_insert(catalog->strings, valid) : NULL;
}

/* The kinds of time share their parent out completely, which leaves nothing for a pattern beside them. */
static const char *first_kind_below(const struct catalog *catalog, uint32_t parent)
{
    for (uint32_t kind = 0; kind < TIME_KIND_COUNT; kind++)
        if (catalog->metrics.items[kind].parent == parent)
            return catalog->metrics.items[kind].declared.id;
    return NULL;
}

static bool metric_find_parent(const struct catalog *catalog, struct metric *metric, GError **error)
{
    const patan_metric *declared = &metric->declared;
    metric->parent = declared->parent ? catalog_find(catalog, declared->parent) : NONE;
    metric->part_of_time = catalog->metrics.count == METRIC_TIME;
    if (!declared->parent)
        return true;
    if (metric->parent == NONE)
        return fail(error,
                    "the parent of metric '%s', '%s', is unknown; declare it first, or see patan --list-patterns",
                    declared->id, declared->parent);
    const struct metric *parent = &catalog->metrics.items[metric->parent];
    if (strcmp(metric_unit_name(metric), metric_unit_name(parent)) != 0)
        return fail(error, "metric '%s' is in %s but its parent '%s' is in %s; set .unit, or choose another parent",
                    declared->id, metric_unit_name(metric), declared->parent, metric_unit_name(parent));
    const char *kind = metric->module ? first_kind_below(catalog, metric->parent) : NULL;
    if (kind)
        return fail(error,
                    "metric '%s' cannot go under '%s', which is divided into kinds of calls; choose one below "
                    "it, such as '%s', or no parent",
                    declared->id, declared->parent, kind);
    metric->part_of_time = parent->part_of_time;
    return true;
}

static void catalog_append(struct catalog *catalog, struct metric metric)
{
    g_hash_table_insert(catalog->metric_by_id, (char *)metric.declared.id, GUINT_TO_POINTER(catalog->metrics.count));
    *array_push(&catalog->metrics) = metric;
}

uint32_t catalog_add_counter(struct catalog *catalog, const char *name, const char *meaning)
{
    if (catalog_find(catalog, name) != NONE)
        return NONE;
    name = catalog_keep(catalog, name);
    patan_metric declared = {.id = name, .unit = PATAN_COUNT, .name = name, .meaning = catalog_keep(catalog, meaning)};
    catalog_append(
        catalog,
        (struct metric){.declared = declared, .parent = NONE, .instances = NONE, .delay = NONE, .is_counter = true});
    return catalog->metrics.count - 1;
}

static bool catalog_add_metric(struct catalog *catalog, patan_metric declared, uint32_t module, GError **error)
{
    const char *id = declared.id;
    if (!is_identifier(id))
        return fail(error, "'%s' is not a metric id; use letters, digits and _", id ?: "");
    uint32_t twin = catalog_find(catalog, id);
    if (twin != NONE)
        return fail(error, "metric id '%s' is already taken by %s; give it another", id,
                    catalog->modules.items[catalog->metrics.items[twin].module].origin ?: "a built-in metric");
    if ((unsigned)declared.unit > PATAN_BYTES)
        return fail(error, "metric '%s' has an unknown unit; use one of patan_unit", id);
    if (declared.traits >= TRAIT_WAITING)
        return fail(error, "metric '%s' has an unknown trait; use those of this installation's patan/pattern.h", id);
    if (declared.remedy && !is_identifier(declared.remedy))
        return fail(error,
                    "the remedy of metric '%s', '%s', is not one word; use letters, digits and _, and put sentences "
                    "into .advice",
                    id, declared.remedy);

    declared.traits |= declared.unit == PATAN_WAITING ? TRAIT_WAITING : 0;
    declared.id = catalog_keep(catalog, id);
    declared.name = catalog_keep(catalog, declared.name ?: id);
    declared.meaning = catalog_keep(catalog, declared.meaning ?: "");
    declared.advice = catalog_keep(catalog, declared.advice);
    declared.remedy = catalog_keep(catalog, declared.remedy);
    struct metric metric = {.declared = declared, .module = module, .instances = NONE, .delay = NONE};
    if (!metric_find_parent(catalog, &metric, error))
        return false;
    catalog_append(catalog, metric);
    return true;
}

static bool catalog_add_instances(struct catalog *catalog, uint32_t index, GError **error)
{
    struct metric wait = catalog->metrics.items[index];
    if (wait.declared.unit != PATAN_WAITING)
        return true;
    uint32_t above = wait.parent == NONE ? NONE : catalog->metrics.items[wait.parent].instances;
    g_autofree char *id = g_strconcat(wait.declared.id, "_count", NULL);
    g_autofree char *name = g_strconcat(wait.declared.name, " (instances)", NULL);
    g_autofree char *meaning = g_strdup_printf("The number of calls in which %s was found.", wait.declared.id);
    patan_metric declared = {.id = id,
                             .parent = catalog->metrics.items[above == NONE ? METRIC_WAITS : above].declared.id,
                             .unit = PATAN_COUNT,
                             .name = name,
                             .meaning = meaning};
    catalog->metrics.items[index].instances = catalog->metrics.count;
    return catalog_add_metric(catalog, declared, wait.module, error);
}

static uint32_t delay_parent(const struct catalog *catalog, uint32_t wait)
{
    static const enum base_metric parents[][2] = {{METRIC_MPI_POINT2POINT, METRIC_DELAY_P2P},
                                                  {METRIC_MPI_COLLECTIVE, METRIC_DELAY_COLLECTIVE},
                                                  {METRIC_MPI_SYNC_COLLECTIVE, METRIC_DELAY_COLLECTIVE},
                                                  {METRIC_MPI_INIT_EXIT, METRIC_DELAY_COLLECTIVE},
                                                  {METRIC_MPI_MGMT_COMM, METRIC_DELAY_COLLECTIVE},
                                                  {METRIC_MPI, METRIC_DELAY_MPI},
                                                  {METRIC_OMP_TIME, METRIC_DELAY_OMP},
                                                  {METRIC_OMP_IDLE_THREADS, METRIC_DELAY_OMP},
                                                  {METRIC_PTHREAD_TIME, METRIC_DELAY_PTHREAD},
                                                  {METRIC_DEVICE_RUNTIME, METRIC_DELAY_DEVICE}};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++)
        if (catalog_is_within(catalog, wait, parents[i][0]))
            return parents[i][1];
    return METRIC_DELAY;
}

/* In the order of the metrics of a struct delay_kind. */
static const struct {
    const char *id_ending, *name_ending, *meaning;
} delay_forms[] = {{"_aggregate", ": delay costs", "All such time, at its root causes."},
                   {"", ": short-term costs", "The part that the cause brought about directly."},
                   {"_longterm", ": long-term costs", "The part that the cause brought about through other waits."}};

/* They count as the engine's own metrics, so that what is added to them reaches "delay". */
static bool catalog_add_delay_kind(struct catalog *catalog, const char *id, uint32_t wait, GError **error)
{
    const char *title = catalog->metrics.items[wait].declared.name;
    uint32_t first = catalog->metrics.count;
    for (size_t i = 0; i < G_N_ELEMENTS(delay_forms); i++) {
        g_autofree char *form_id = g_strconcat(id, delay_forms[i].id_ending, NULL);
        g_autofree char *name = g_strconcat(title, delay_forms[i].name_ending, NULL);
        const char *parent = catalog->metrics.items[i ? first : delay_parent(catalog, wait)].declared.id;
        patan_metric declared = {form_id, parent, PATAN_SECONDS, name, .meaning = delay_forms[i].meaning};
        if (!catalog_add_metric(catalog, declared, 0, error))
            return false;
    }
    *array_push(&catalog->delays) = (struct delay_kind){first, first + 1, first + 2, title};
    return true;
}

/* "A or B", with the words that both begin or end with said once. A name that only qualifies the first adds nothing. */
static char *names_join(const char *first, const char *second)
{
    size_t first_end = strlen(first), second_end = strlen(second), head = 0, tail = 0;
    if (g_str_has_prefix(second, first) && (!second[first_end] || second[first_end] == ','))
        return g_strdup(first);
    for (size_t i = 0; first[i] && first[i] == second[i]; i++)
        if (first[i] == ' ')
            head = i + 1;
    for (size_t i = 1; head + i < MIN(first_end, second_end) && first[first_end - i] == second[second_end - i]; i++)
        if (first[first_end - i] == ' ')
            tail = i;
    return g_strdup_printf("%.*s or %s", (int)(first_end - tail), first, second + head);
}

/* Costs that several waits share must not bear the name of just the first. */
static void delay_kind_share(struct catalog *catalog, struct delay_kind *kind, uint32_t wait)
{
    g_autofree char *title = names_join(kind->title, catalog->metrics.items[wait].declared.name);
    kind->title = catalog_keep(catalog, title);
    for (size_t i = 0; i < G_N_ELEMENTS(delay_forms); i++) {
        g_autofree char *name = g_strconcat(title, delay_forms[i].name_ending, NULL);
        catalog->metrics.items[kind->aggregate + i].declared.name = catalog_keep(catalog, name);
    }
}

static bool catalog_add_delay(struct catalog *catalog, uint32_t index, GError **error)
{
    const struct metric *metrics = catalog->metrics.items;
    if (!catalog_is_outermost(catalog, index, TRAIT_WAITING, NONE) && index != METRIC_OMP_IDLE_THREADS)
        return true;
    g_autofree char *id = g_strconcat("delay_", metrics[index].declared.delay ?: metrics[index].declared.id, NULL);
    uint32_t kind = 0;
    while (kind < catalog->delays.count && catalog->delays.items[kind].short_term != catalog_find(catalog, id))
        kind++;
    catalog->metrics.items[index].delay = kind;
    if (kind == catalog->delays.count)
        return catalog_add_delay_kind(catalog, id, index, error);
    delay_kind_share(catalog, &catalog->delays.items[kind], index);
    return true;
}

static bool module_check(const patan_module *module, GError **error)
{
    if (module->abi != PATAN_ABI || module->size < OLDEST_MODULE_SIZE || module->metric_size < OLDEST_METRIC_SIZE)
        return fail(error,
                    "it was built for pattern ABI %u, and this patan has ABI %d; rebuild it against this "
                    "installation's patan/pattern.h",
                    module->abi, PATAN_ABI);
    if (module->size > sizeof(patan_module) || module->metric_size > sizeof(patan_metric))
        return fail(error, MODULE_IS_NEWER);
    if (!module->metrics || !module->metric_count || module->metric_count > MAX_MODULE_METRICS)
        return fail(error, "it must declare between 1 and %d metrics", MAX_MODULE_METRICS);
    if (module->state_size > MAX_STATE_SIZE)
        return fail(error, "its state_size is over 1 GiB; allocate large state in a callback instead");
    return true;
}

bool catalog_add_module(struct catalog *catalog, const patan_module *declared, const char *origin, GError **error)
{
    if (!module_check(declared, error))
        return false;
    uint32_t index = catalog->modules.count, first = catalog->metrics.count;
    struct module *module = array_push(&catalog->modules);
    *module = (struct module){.origin = catalog_keep(catalog, origin), .first_metric = first};
    memcpy(&module->declared, declared, declared->size);

    for (size_t i = 0; i < declared->metric_count; i++) {
        patan_metric metric = {0};
        memcpy(&metric, (const char *)declared->metrics + i * declared->metric_size, declared->metric_size);
        if (!catalog_add_metric(catalog, metric, index, error))
            return false;
    }
    for (size_t i = first, end = catalog->metrics.count; i < end; i++)
        if (!catalog_add_instances(catalog, i, error) || !catalog_add_delay(catalog, i, error))
            return false;
    for (const patan_ratio *ratio = module->declared.ratios; ratio && ratio->id; ratio++) {
        if (!ratio->name || !ratio->numerator || !ratio->denominator)
            return fail(error, "ratio '%s' needs a name, a numerator and a denominator", ratio->id);
        *array_push(&catalog->ratios) = (patan_ratio){
            catalog_keep(catalog, ratio->id), catalog_keep(catalog, ratio->name), ratio->numerator, ratio->denominator};
    }
    return module_options_init(module, error);
}

struct catalog *catalog_new_without_patterns(void)
{
    struct catalog *catalog = g_new0(struct catalog, 1);
    catalog->metric_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    catalog->strings = g_string_chunk_new(4096);
    catalog_add_module(catalog, &PATAN_MODULE_SYMBOL, NULL, NULL);
    return catalog;
}

struct catalog *catalog_new(void)
{
    struct catalog *catalog = catalog_new_without_patterns();
    for (const patan_module *const *module = builtin_modules; *module; module++)
        if (!catalog_add_module(catalog, *module, NULL, NULL))
            g_assert_not_reached();
    return catalog;
}

void catalog_free(struct catalog *catalog)
{
    array_each (module, &catalog->modules)
        array_free(&module->options);
    array_free(&catalog->metrics);
    array_free(&catalog->modules);
    array_free(&catalog->delays);
    array_free(&catalog->ratios);
    g_hash_table_destroy(catalog->metric_by_id);
    g_string_chunk_free(catalog->strings);
    g_free(catalog);
}
