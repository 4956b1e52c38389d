#include "analyzer/result/json_values.h"
#include "analyzer/write/diff/comparison.h"

enum { COMPARISON_FORMAT_VERSION = 1 };

static json_t *run_json(const struct compared_run *run)
{
    return json_pack("{ss si si so* sO}", "name", run->name, "ranks", run->ranks, "threads", run->threads, "devices",
                     json_index(run->result->device_count ?: NONE), "warnings",
                     json_object_get(run->result->fields, "warnings"));
}

static json_t *measures_json(const measure_array *measures)
{
    json_t *list = json_array();
    array_each (measure, measures)
        json_array_append_new(list, json_pack("{ss ss sf sf}", "name", measure->name, "unit",
                                              measure->is_fraction ? "fraction" : "s", "before",
                                              measure->values[BEFORE], "after", measure->values[AFTER]));
    return list;
}

static json_t *findings_json(const struct diff *diff)
{
    json_t *list = json_array();
    array_each (pair, &diff->findings) {
        json_t *item = json_pack("{so*}", "callpath", json_index(pair->callpath));
        for (enum side side = BEFORE; side < SIDES; side++) {
            if (!pair->findings[side])
                continue;
            /* These hold indices into the run's own cube. */
            json_t *finding = json_copy((json_t *)pair->findings[side]);
            json_object_del(finding, "callpath");
            json_object_del(finding, "callpaths");
            json_object_del(finding, "worst");
            json_object_set_new(item, side == BEFORE ? "before" : "after", finding);
        }
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *callpaths_json(const struct diff *diff)
{
    json_t *list = json_array();
    for (size_t i = 0; i < diff->callpaths.count; i++) {
        const struct result_callpath *callpath = &diff->callpaths.items[i];
        const char *const *names = diff->counterparts.items[i].names;
        const char *only = !names[AFTER] ? "before" : !names[BEFORE] ? "after" : NULL;
        json_array_append_new(
            list, json_pack("{so? ss ss* ss* ss* so*}", "parent", json_index(callpath->parent), "name", callpath->name,
                            "name_before", only || g_str_equal(names[BEFORE], names[AFTER]) ? NULL : names[BEFORE],
                            "only", only, "file", callpath->file, "line", json_index(callpath->line ?: NONE)));
    }
    return list;
}

static json_t *value_json(const struct result_metric *metric, int64_t value)
{
    return metric->is_time ? json_seconds(value) : json_integer(value);
}

static json_t *metrics_json(const struct diff *diff)
{
    json_t *list = json_array();
    const struct compared_value *values = diff->values.items;
    size_t next = 0;
    for (uint32_t i = 0; i < diff->metrics.count; i++) {
        const struct result_metric *metric = &diff->metrics.items[i];
        json_t *callpaths = json_array(), *before = json_array(), *after = json_array();
        for (; next < diff->values.count && values[next].metric == i; next++) {
            json_array_append_new(callpaths, json_integer(values[next].callpath));
            json_array_append_new(before, value_json(metric, values[next].values[BEFORE]));
            json_array_append_new(after, value_json(metric, values[next].values[AFTER]));
        }
        const char *parent = metric->parent == NONE ? NULL : diff->metrics.items[metric->parent].id;
        json_array_append_new(list, json_pack("{ss ss? ss ss ss so so so}", "id", metric->id, "parent", parent, "name",
                                              metric->name, "unit", metric->unit, "meaning", metric->meaning,
                                              "callpaths", callpaths, "before", before, "after", after));
    }
    return list;
}

json_t *diff_json(const struct diff *diff)
{
    json_t *notes = json_array();
    for (guint i = 0; i < diff->notes->len; i++)
        json_array_append_new(notes, json_string(diff->notes->pdata[i]));
    return json_pack("{ss si so so so so so so* so* so* so so}", "format", "patan-comparison", "version",
                     COMPARISON_FORMAT_VERSION, "before", run_json(&diff->runs[BEFORE]), "after",
                     run_json(&diff->runs[AFTER]), "notes", notes, "overall", measures_json(&diff->overall),
                     "breakdown", measures_json(&diff->breakdown), "devices",
                     diff_has_devices(diff) ? measures_json(&diff->devices) : NULL, "kernels",
                     diff_has_devices(diff) ? measures_json(&diff->kernels) : NULL, "findings",
                     diff->has_findings ? findings_json(diff) : NULL, "callpaths", callpaths_json(diff), "metrics",
                     metrics_json(diff));
}
