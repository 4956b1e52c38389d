#include "analyzer/output/cube_json.h"

#include <jansson.h>

#include "analyzer/output/diagnosis_json.h"
#include "analyzer/output/post_mortem_json.h"
#include "config.h"

enum { FORMAT_VERSION = 1, SECOND_DIGITS = 9 };

static int append_chunk(const char *chunk, size_t size, void *out)
{
    g_string_append_len(out, chunk, (gssize)size);
    return 0;
}

/* Takes over the value. */
static void append_json(GString *out, json_t *value)
{
    json_dump_callback(value, append_chunk, out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(value);
}

/* An item to a line, so that the file can be read with grep and diff. */
static void append_list(GString *out, const char *key, json_t *list)
{
    g_string_append_printf(out, ",\n\"%s\": [", key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_string_append(out, i ? ",\n  " : "\n  ");
        append_json(out, json_incref(json_array_get(list, i)));
    }
    g_string_append_c(out, ']');
    json_decref(list);
}

static void append_fields(GString *out, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (json_is_array(value)) {
            append_list(out, key, json_incref(value));
        } else {
            g_string_append_printf(out, ",\n\"%s\": ", key);
            append_json(out, json_incref(value));
        }
    }
    json_decref(object);
}

static json_t *with_position(json_t *object, const char *file, uint32_t line)
{
    if (file)
        json_object_set_new(object, "file", json_string(file));
    if (file && line)
        json_object_set_new(object, "line", json_integer(line));
    return object;
}

static json_t *list_metrics(const struct catalog *catalog)
{
    json_t *list = json_array();
    array_each (metric, &catalog->metrics) {
        const patan_metric *declared = &metric->declared;
        const char *parent = metric->parent == NONE ? NULL : catalog->metrics.items[metric->parent].declared.id;
        json_array_append_new(list, json_pack("{ss ss? ss ss sb ss ss*}", "id", declared->id, "parent", parent, "name",
                                              declared->name, "unit", metric_unit_name(metric), "waiting",
                                              declared->unit == PATAN_WAITING, "meaning", declared->meaning, "advice",
                                              declared->advice));
    }
    return list;
}

/* Only the regions that some call path uses are listed. */
static void append_call_tree(GString *out, const struct trace *trace)
{
    json_t *regions = json_array(), *callpaths = json_array();
    struct id_map listed = {0};
    for (size_t i = OUTSIDE + 1; i < trace->tree.nodes.count; i++) {
        const struct call_node *node = &trace->tree.nodes.items[i];
        const struct region *region = &trace->regions.items[node->region];
        if (id_map_get(&listed, node->region) == NONE) {
            id_map_put(&listed, node->region, listed.count);
            json_array_append_new(regions,
                                  with_position(json_pack("{ss}", "name", region->name), region->file, region->line));
        }
        json_t *callpath =
            json_pack("{so si}", "parent", node->parent == OUTSIDE ? json_null() : json_integer(node->parent - 1),
                      "region", id_map_get(&listed, node->region));
        if (node->site != NONE)
            with_position(callpath, trace->sites.items[node->site].file, trace->sites.items[node->site].line);
        json_array_append_new(callpaths, callpath);
    }
    id_map_free(&listed);
    append_list(out, "regions", regions);
    append_list(out, "callpaths", callpaths);
}

static json_t *list_locations(const struct trace *trace)
{
    static const char *const kinds[] = {
        [PATAN_THREAD] = "thread", [PATAN_ACCELERATOR] = "accelerator", [PATAN_SENSOR] = "sensor"};
    json_t *list = json_array();
    array_each (location, &trace->locations)
        json_array_append_new(list, json_pack("{ss si si ss ss}", "node", location->info.node, "rank",
                                              location->info.rank, "thread", location->info.thread, "name",
                                              location->name, "kind", kinds[location->info.kind]));
    return list;
}

/* Prints value / 10^decimals exactly. Severities are most of the file, and far too many for a JSON object each. */
static void append_decimal(GString *out, uint64_t value, int decimals)
{
    char digits[32], *end = digits + sizeof digits, *first = end;
    for (; decimals && value % 10 == 0; decimals--)
        value /= 10;
    for (int place = 0; value || place <= decimals; place++, value /= 10) {
        if (place && place == decimals)
            *--first = '.';
        *--first = (char)('0' + value % 10);
    }
    g_string_append_len(out, first, end - first);
}

static void append_row(GString *out, const struct metric *metric, uint32_t callpath, const cell_array *row)
{
    append_json(g_string_append(out, "{\"metric\": "), json_string(metric->declared.id));
    g_string_append_printf(out, ", \"callpath\": %u, \"locations\": [", callpath - 1);
    array_each (cell, row) {
        append_decimal(out, cell->location, 0);
        g_string_append_c(out, ',');
    }
    g_string_append(g_string_truncate(out, out->len - 1), "], \"values\": [");
    array_each (cell, row) {
        append_decimal(out, cell->value, metric_is_time(metric) ? SECOND_DIGITS : 0);
        g_string_append_c(out, ',');
    }
    g_string_append(g_string_truncate(out, out->len - 1), "]}");
}

static void append_severity(GString *out, const struct cube *cube, const struct catalog *catalog)
{
    const char *separator = "\n  ";
    g_string_append(out, ",\n\"severity\": [");
    for (uint32_t metric = 0; metric < catalog->metrics.count; metric++) {
        for (uint32_t callpath = OUTSIDE + 1; cube->totals[metric] && callpath < cube->callpath_count; callpath++) {
            cell_array row = cube_row(cube, metric, callpath);
            if (row.count) {
                append_row(g_string_append(out, separator), &catalog->metrics.items[metric], callpath, &row);
                separator = ",\n  ";
            }
        }
    }
    g_string_append_c(out, ']');
}

static json_t *describe_run(const struct analysis *analysis)
{
    return json_pack("{sf sI s{sI sI sI}}", "duration", (double)trace_duration(analysis->trace) / PATAN_SECOND,
                     "events", (json_int_t)trace_event_count(analysis->trace), "messages", "matched",
                     (json_int_t)analysis->messages.matched, "unmatched_sends",
                     (json_int_t)analysis->messages.unmatched_sends, "unmatched_receives",
                     (json_int_t)analysis->messages.unmatched_receives);
}

static json_t *list_warnings(const GPtrArray *warnings)
{
    json_t *list = json_array();
    for (guint i = 0; i < warnings->len; i++)
        json_array_append_new(list, json_string(warnings->pdata[i]));
    return list;
}

GString *cube_json_render(const struct analysis *analysis)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "{\"format\": \"patan-cube\", \"version\": %d, \"creator\": \"patan %s\",\n\"run\": ",
                    FORMAT_VERSION, PRODUCT_VERSION);
    append_json(out, describe_run(analysis));
    append_list(out, "warnings", list_warnings(analysis->warnings));
    if (analysis->post_mortem.places.count)
        append_json(g_string_append(out, ",\n\"post_mortem\": "),
                    post_mortem_json(&analysis->post_mortem, analysis->trace));
    append_fields(out, diagnosis_json(analysis));
    append_list(out, "metrics", list_metrics(analysis->catalog));
    append_call_tree(out, analysis->trace);
    append_list(out, "locations", list_locations(analysis->trace));
    append_severity(out, &analysis->cube, analysis->catalog);
    return g_string_append(out, "}\n");
}
