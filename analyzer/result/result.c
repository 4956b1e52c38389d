#include "analyzer/result/result.h"

#include <string.h>

const char *const share_names[SHARE_COUNT] = {[SHARE_COMPUTATION] = "computation",
                                              [SHARE_MPI] = "mpi",
                                              [SHARE_THREADS] = "threads",
                                              [SHARE_OVERHEAD] = "overhead",
                                              [SHARE_MPI_WAITING] = "mpi_waiting",
                                              [SHARE_THREAD_WAITING] = "thread_waiting",
                                              [SHARE_DEVICE_RUNTIME] = "device_runtime",
                                              [SHARE_KERNELS] = "kernels",
                                              [SHARE_COPIES] = "copies",
                                              [SHARE_DEVICE_WAITING] = "device_waiting",
                                              [SHARE_CRITICAL] = "critical"};

uint32_t result_find_metric(const struct result *result, const char *id)
{
    gpointer index;
    return id && g_hash_table_lookup_extended(result->metric_by_id, id, NULL, &index) ? GPOINTER_TO_UINT(index) : NONE;
}

static bool metric_index(struct result *result, json_t *item, GError **error)
{
    struct result_metric metric = {.meaning = ""};
    json_t *parent = NULL;
    json_error_t trouble;
    if (json_unpack_ex(item, &trouble, 0, "{ss ss s?s s?s s?o}", "id", &metric.id, "unit", &metric.unit, "name",
                       &metric.name, "meaning", &metric.meaning, "parent", &parent))
        return fail(error, "%s", trouble.text);
    if (result_find_metric(result, metric.id) != NONE)
        return fail(error, "the id '%s' is used twice", metric.id);
    metric.name = metric.name ?: metric.id;
    metric.is_estimated = json_is_true(json_object_get(item, "estimated"));
    metric.is_time = strcmp(metric.unit, "s") == 0;
    metric.parent = result_find_metric(result, json_string_value(parent));
    if (parent && !json_is_null(parent) && metric.parent == NONE)
        return fail(error, "its parent is not an earlier metric");
    if (metric.parent != NONE && strcmp(result->metrics.items[metric.parent].unit, metric.unit) != 0)
        return fail(error, "its unit is not its parent's");
    g_hash_table_insert(result->metric_by_id, (char *)metric.id, GUINT_TO_POINTER(result->metrics.count));
    *array_push(&result->metrics) = metric;
    return true;
}

static bool is_below(json_int_t index, size_t count)
{
    return index >= 0 && (size_t)index < count;
}

static bool region_check(G_GNUC_UNUSED struct result *result, json_t *item, GError **error)
{
    const char *name, *file;
    json_int_t line = 0;
    json_error_t trouble;
    if (json_unpack_ex(item, &trouble, 0, "{ss s?s s?I}", "name", &name, "file", &file, "line", &line))
        return fail(error, "%s", trouble.text);
    return is_below(line, NONE) || fail(error, "its line is out of range");
}

static bool callpath_index(struct result *result, json_t *item, GError **error)
{
    const json_t *regions = json_object_get(result->fields, "regions");
    const char *file = NULL;
    json_t *parent = json_null();
    json_int_t region, line = 0;
    json_error_t trouble;
    if (json_unpack_ex(item, &trouble, 0, "{sI s?o s?s s?I}", "region", &region, "parent", &parent, "file", &file,
                       "line", &line))
        return fail(error, "%s", trouble.text);
    if (!is_below(region, json_array_size(regions)) || !is_below(line, NONE))
        return fail(error, "its region or line is out of range");
    if (!json_is_null(parent) &&
        !(json_is_integer(parent) && is_below(json_integer_value(parent), result->callpaths.count)))
        return fail(error, "its parent is not an earlier call path");
    *array_push(&result->callpaths) = (struct result_callpath){
        json_is_null(parent) ? NONE : json_integer_value(parent), region,
        json_string_value(json_object_get(json_array_get(regions, region), "name")), file, line};
    return true;
}

static bool location_index(struct result *result, json_t *item, GError **error)
{
    struct result_location location = {.name = "", .kind = "thread", .device = NONE, .stream = NONE};
    json_int_t rank, thread;
    json_error_t trouble;
    if (json_unpack_ex(item, &trouble, 0, "{ss sI sI s?s s?s}", "node", &location.node, "rank", &rank, "thread",
                       &thread, "name", &location.name, "kind", &location.kind))
        return fail(error, "%s", trouble.text);
    if (!is_below(rank, NONE) || !is_below(thread, NONE))
        return fail(error, "its rank or thread is out of range");
    location.rank = rank;
    location.thread = thread;
    *array_push(&result->locations) = location;
    return true;
}

static bool device_index(struct result *result, json_t *item, GError **error)
{
    json_int_t number;
    json_t *streams;
    json_error_t trouble;
    if (json_unpack_ex(item, &trouble, 0, "{sI so}", "number", &number, "locations", &streams))
        return fail(error, "%s", trouble.text);
    if (!is_below(number, NONE) || !json_array_size(streams))
        return fail(error, "its number is out of range, or it has no locations");
    for (size_t i = 0; i < json_array_size(streams); i++) {
        json_int_t index = json_integer_value(json_array_get(streams, i));
        if (!is_below(index, result->locations.count) || !result_is_stream(&result->locations.items[index]))
            return fail(error, "its location %lld is not a stream", index);
        result->locations.items[index].device = number;
        result->locations.items[index].stream = i;
    }
    result->device_count++;
    return true;
}

static bool list_index(struct result *result, const char *key, bool (*index)(struct result *, json_t *, GError **),
                       GError **error)
{
    const json_t *list = json_object_get(result->fields, key);
    if (!json_is_array(list))
        return fail(error, "it has no list of \"%s\"", key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!index(result, json_array_get(list, i), error)) {
            g_prefix_error(error, "%s[%zu]: ", key, i);
            return false;
        }
    }
    return true;
}

bool result_index(struct result *result, GError **error)
{
    result->metric_by_id = g_hash_table_new(g_str_hash, g_str_equal);
    return list_index(result, "metrics", metric_index, error) && list_index(result, "regions", region_check, error) &&
           list_index(result, "callpaths", callpath_index, error) &&
           list_index(result, "locations", location_index, error) &&
           (!json_object_get(result->fields, "devices") || list_index(result, "devices", device_index, error));
}

void result_free(struct result *result)
{
    json_decref(result->fields);
    g_clear_pointer(&result->metric_by_id, g_hash_table_destroy);
    array_free(&result->metrics);
    array_free(&result->callpaths);
    array_free(&result->locations);
    array_free(&result->rows);
    array_free(&result->slices.by_callpath);
    array_free(&result->slices.by_location);
    array_free(&result->stored_cells);
    array_free(&result->stored_values);
}
