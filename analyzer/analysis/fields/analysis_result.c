#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/analysis/summary/summary.h"
#include "analyzer/result/json_values.h"
#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"
#include "config.h"

static json_t *with_position(json_t *object, const char *file, uint32_t line)
{
    if (file)
        json_object_set_new(object, "file", json_string(file));
    if (file && line)
        json_object_set_new(object, "line", json_integer(line));
    return object;
}

static json_t *list_metrics(const struct catalog *catalog, const int64_t *uncertainties)
{
    json_t *list = json_array();
    array_each (metric, &catalog->metrics) {
        const patan_metric *declared = &metric->declared;
        const char *parent = metric->parent == NONE ? NULL : catalog->metrics.items[metric->parent].declared.id;
        json_array_append_new(list, json_pack("{ss ss? ss ss sb ss ss*}", "id", declared->id, "parent", parent, "name",
                                              declared->name, "unit", metric_unit_name(metric), "waiting",
                                              declared->unit == PATAN_WAITING, "meaning", declared->meaning, "advice",
                                              declared->advice));
        size_t index = metric - catalog->metrics.items;
        if (uncertainties && metric_is_estimated(catalog, index))
            json_object_update_new(json_array_get(list, index),
                                   json_pack("{sb so*}", "estimated", true, "uncertainty",
                                             uncertainties[index] ? json_seconds(uncertainties[index]) : NULL));
    }
    return list;
}

/* Only the regions that some call path uses are listed. */
static void add_call_tree(json_t *fields, const struct trace *trace, const struct cube *cube)
{
    static const char *const kinds[ROLE_PROGRAM + 1] = {
        [ROLE_LOOP] = "loop", [ROLE_INLINED] = "inlined", [ROLE_OFF_CPU] = "off_cpu", [ROLE_ANNOTATION] = "annotation"};
    g_autofree int64_t *samples = g_new0(int64_t, trace->tree.nodes.count);
    for (size_t i = trace->tree.nodes.count; i-- > OUTSIDE + 1;) {
        samples[i] += cube_sum(cube, METRIC_SAMPLES, i);
        samples[trace->tree.nodes.items[i].parent] += samples[i];
    }
    json_t *regions = json_array(), *callpaths = json_array();
    struct id_map listed = {0};
    for (size_t i = OUTSIDE + 1; i < trace->tree.nodes.count; i++) {
        const struct call_node *node = &trace->tree.nodes.items[i];
        const struct region *region = &trace->regions.items[node->region];
        if (id_map_number(&listed, node->region) == json_array_size(regions))
            json_array_append_new(
                regions, with_position(json_pack("{ss ss*}", "name", region->name, "kind", kinds[region->role]),
                                       region->file, region->line));
        json_t *callpath =
            json_pack("{so si}", "parent", node->parent == OUTSIDE ? json_null() : json_integer(node->parent - 1),
                      "region", id_map_get(&listed, node->region));
        if (node->site != NONE)
            with_position(callpath, trace->sites.items[node->site].file, trace->sites.items[node->site].line);
        if (callpath_is_estimated(trace, i))
            json_object_set_new(callpath, "samples", json_integer(samples[i]));
        json_array_append_new(callpaths, callpath);
    }
    id_map_free(&listed);
    json_object_set_new(fields, "regions", regions);
    json_object_set_new(fields, "callpaths", callpaths);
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

static json_t *list_summary(const struct analysis *analysis)
{
    g_autoptr(GString) summary = summary_render(analysis);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(summary->str), "\n", -1);
    json_t *list = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(list, json_string(*line));
    return list;
}

static json_t *describe_what_if(const struct analysis *analysis)
{
    const struct what_if *what_if = &analysis->what_if;
    if (!what_if->changes)
        return NULL;
    return json_pack("{so so so sb}", "changes", changes_json(what_if->changes), "recorded_duration",
                     json_seconds(what_if->recorded_duration), "gain", json_seconds(what_if->prediction.gain),
                     "keeps_order", what_if->prediction.keeps_order);
}

static json_t *describe_during(const struct analysis *analysis)
{
    if (during_is_all(analysis->trace))
        return NULL;
    struct stretch counted = during_extent(analysis->trace);
    g_autofree char *argument = text_time_range(analysis->during.from, analysis->during.until);
    return json_pack("{so so ss}", "from", json_seconds(counted.from), "until", json_seconds(counted.until), "argument",
                     argument);
}

static json_t *describe_estimates(const struct trace *trace)
{
    if (!trace_is_estimated(trace))
        return NULL;
    json_t *stretches = json_array();
    array_each (stretch, &trace->stretches)
        if (stretch->kept.from < stretch->kept.until)
            json_array_append_new(
                stretches, json_pack("[oo]", json_seconds(stretch->kept.from), json_seconds(stretch->kept.until)));
    return json_pack("{sf so}", "share", trace->kept_part, "stretches", stretches);
}

static json_t *describe_analysis(const struct analysis *analysis)
{
    json_t *fields = json_pack("{ss si ss so so so}", "format", "patan-cube", "version", CUBE_FORMAT_VERSION, "creator",
                               "patan " PRODUCT_VERSION, "run", describe_run(analysis), "warnings",
                               list_warnings(analysis->warnings), "summary", list_summary(analysis));
    json_object_update_new(json_object_get(fields, "run"), run_json(analysis->trace));
    if (analysis->post_mortem.places.count)
        json_object_set_new(fields, "post_mortem", post_mortem_json(&analysis->post_mortem, analysis->trace));
    g_autofree char *region = analysis->region ? g_utf8_make_valid(analysis->region, -1) : NULL;
    json_t *throttled = analysis->trace->throttled.count ? json_array() : NULL;
    array_each (name, &analysis->trace->throttled)
        json_array_append_new(throttled, json_string(*name));
    json_object_update_new(fields, json_pack("{so* so* ss* so* so*}", "estimates", describe_estimates(analysis->trace),
                                             "what_if", describe_what_if(analysis), "only_region", region, "throttled",
                                             throttled, "data", data_json(analysis)));
    json_object_update_new(fields, json_pack("{so*}", "during", describe_during(analysis)));
    json_object_update_new(fields, files_json(analysis));
    json_object_update_new(fields, devices_json(analysis));
    json_object_update_new(fields, diagnosis_json(analysis));
    json_object_set_new(fields, "metrics", list_metrics(analysis->catalog, analysis->estimates.uncertainties));
    add_call_tree(fields, analysis->trace, &analysis->cube);
    json_object_set_new(fields, "locations", list_locations(analysis->trace));
    json_object_update_new(
        fields, json_pack("{so so*}", "processes", processes_json(analysis), "nodes", nodes_json(analysis->trace)));
    return fields;
}

static void series_list(series_array *list, const struct series_table *table, uint32_t location, uint32_t count)
{
    for (size_t row = 0; row < table->keys.count; row++) {
        const int64_t *values = table->values.items + row * count;
        uint32_t zeros = 0;
        while (zeros < count && !values[zeros])
            zeros++;
        /* A table's column is a node of the call tree, or OUTSIDE for all of them. */
        if (zeros < count)
            *array_push(list) = (struct result_series){table->keys.items[row] >> 32,
                                                       (uint32_t)table->keys.items[row] - 1, location, values};
    }
}

static void list_series(struct result_slices *lists, const struct slices *slices)
{
    uint32_t count = lists->count = slices->group_count ? slices->slicing.count : 0;
    lists->group_size = slices->group_size;
    for (uint32_t group = 0; group < slices->group_count; group++)
        series_list(&lists->by_callpath, &slices->by_group[group], group * slices->group_size, count);
    for (uint32_t location = 0; location < slices->location_count; location++)
        series_list(&lists->by_location, &slices->by_location[location], location, count);
    array_sort(&lists->by_callpath, id_pair(a->metric, a->callpath) < id_pair(b->metric, b->callpath));
    array_sort(&lists->by_location, id_pair(a->metric, a->callpath) < id_pair(b->metric, b->callpath));
}

static json_t *describe_slices(const struct slices *slices)
{
    if (!slices->group_count)
        return NULL;
    json_t *bounds = json_array();
    for (uint32_t i = 0; i <= slices->slicing.count; i++)
        json_array_append_new(bounds, json_seconds(slices->slicing.bounds[i]));
    return json_pack("{so si so*}", "bounds", bounds, "group_size", slices->group_size, "iterations_per_slice",
                     json_index(slices->iterations_per_slice ?: NONE));
}

static void list_rows(struct result *result, const struct cube *cube, size_t metric_count)
{
    g_autofree __typeof__(result->rows) *by_metric = g_malloc0_n(metric_count, sizeof *by_metric);
    for (uint32_t callpath = OUTSIDE + 1; callpath < cube->callpath_count; callpath++) {
        const cell_array *cells = &cube->callpaths[callpath];
        for (size_t first = 0; first < cells->count;) {
            uint32_t metric = cells->items[first].metric;
            cell_array row = cube_row(cube, metric, callpath);
            *array_push(&by_metric[metric]) = (struct result_row){metric, callpath - 1, row.items, row.count};
            first += row.count;
        }
    }
    for (uint32_t metric = 0; metric < metric_count; metric++)
        array_move(&result->rows, &by_metric[metric]);
}

/* They are independent, and are made at the same time. */
enum part { PART_TIMELINE, PART_MESSAGES, PART_FIELDS, PART_VALUES, PART_COUNT };

struct assembly {
    struct result *result;
    const struct analysis *analysis;
    json_t *timeline, *messages;
};

static void part_make(uint32_t part, void *context)
{
    struct assembly *assembly = context;
    struct result *result = assembly->result;
    const struct analysis *analysis = assembly->analysis;
    if (part == PART_TIMELINE) {
        assembly->timeline = timeline_json(analysis);
    } else if (part == PART_MESSAGES) {
        assembly->messages = messages_json(analysis);
    } else if (part == PART_FIELDS) {
        result->fields = describe_analysis(analysis);
    } else {
        list_rows(result, &analysis->cube, analysis->catalog->metrics.count);
        list_series(&result->slices, &analysis->cube.slices);
    }
}

static void stream_events(const void *source, item_receiver *receive, void *context)
{
    const struct analysis *analysis = source;
    event_stream_run(&analysis->activity, analysis->exchange, receive, context);
}

void result_from_analysis(struct result *result, const struct analysis *analysis)
{
    *result = (struct result){
        .stream_events = stream_events, .event_source = analysis, .threads = analysis->exchange->threads};
    struct assembly assembly = {.result = result, .analysis = analysis};
    parallel_for(result->threads, PART_COUNT, part_make, &assembly);
    json_object_update_new(result->fields,
                           json_pack("{so* so* so*}", "timeline", assembly.timeline, "messages", assembly.messages,
                                     "slices", describe_slices(&analysis->cube.slices)));
    g_autoptr(GError) error = NULL;
    result_index(result, &error);
    g_assert_no_error(error);
}
