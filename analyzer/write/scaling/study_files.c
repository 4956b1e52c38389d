#include <math.h>

#include "analyzer/result/json_values.h"
#include "analyzer/write/csv/csv_fields.h"
#include "analyzer/write/scaling/study.h"
#include "analyzer/write/writers.h"

enum { SCALING_FORMAT_VERSION = 1 };

static const char *scaling_name(const struct study *study)
{
    return study->scaling == SCALING_WEAK ? "weak" : "strong";
}

static json_t *runs_json(const struct study *study)
{
    json_t *list = json_array();
    array_each (run, &study->runs)
        json_array_append_new(
            list,
            json_pack("{ss si si si so* sf sf sf so* sO sO*}", "name", run->name, "cores", run->cores, "ranks",
                      run->ranks, "nodes", run->nodes, "devices", json_index(run->devices ?: NONE), "duration",
                      run->duration, "computation", run->useful, "speedup", run->speedup, "scaled_speedup",
                      study->scaling == SCALING_WEAK ? json_real(study_scaled_speedup(study, run)) : NULL, "efficiency",
                      run->efficiency, "warnings", json_object_get(run->result.fields, "warnings")));
    return list;
}

static json_t *path_json(const struct study *study, uint32_t callpath)
{
    json_t *names = json_array();
    for (; callpath != NONE; callpath = study->callpaths.items[callpath].parent)
        json_array_insert_new(names, 0, json_string(study->callpaths.items[callpath].name));
    return names;
}

static json_t *limits_json(const struct study *study, const limit_array *limits)
{
    json_t *list = json_array();
    array_each (limit, limits) {
        const struct result_callpath *callpath = &study->callpaths.items[limit->callpath];
        json_t *times = json_array();
        for (size_t run = 0; run < study->runs.count; run++)
            json_array_append_new(times, json_real(limit->times[run]));
        json_array_append_new(list,
                              json_pack("{so ss* so* so sf ss* ss so*}", "path", path_json(study, limit->callpath),
                                        "file", callpath->file, "line", json_index(callpath->line ?: NONE), "times",
                                        times, "loss", limit->loss, "cause", limit->cause, "growth", limit->growth,
                                        "exponent", isnan(limit->exponent) ? NULL : json_real(limit->exponent)));
    }
    return list;
}

static json_t *study_json(const struct study *study)
{
    json_t *notes = json_array();
    for (guint i = 0; i < study->notes->len; i++)
        json_array_append_new(notes, json_string(study->notes->pdata[i]));
    return json_pack("{ss si ss sb ss so so ss si so* sf sb so so}", "format", "patan-scaling", "version",
                     SCALING_FORMAT_VERSION, "scaling", scaling_name(study), "assumed", study->is_assumed, "assumption",
                     study->assumption, "notes", notes, "runs", runs_json(study), "verdict", study->verdict,
                     "worthwhile_cores", study->worthwhile->cores, "worthwhile_devices",
                     json_index(study->counts_devices ? study->worthwhile->devices : NONE), "loss", study_loss(study),
                     "critical_path", study->follows_critical_path, "callpaths", limits_json(study, &study->limits),
                     "waiting", limits_json(study, &study->waits));
}

bool study_write_json(FILE *file, const void *study, G_GNUC_UNUSED GError **error)
{
    json_auto_t *object = study_json(study);
    json_dumpf(object, file, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    fputc('\n', file);
    return true;
}

bool study_write_html(FILE *file, const void *content, G_GNUC_UNUSED GError **error)
{
    const struct study *study = content;
    json_t *object = study_json(study), *factors = json_array();
    for (const struct factor *factor = study->factors; factor->key; factor++) {
        if (!factor_is_shown(factor, study))
            continue;
        json_t *values = json_array();
        array_each (run, &study->runs)
            json_array_append(values, (json_t *)factor_value(factor, run) ?: json_null());
        json_array_append_new(factors, json_pack("{ss ss si so}", "key", factor->group ?: factor->key, "name",
                                                 factor->name, "depth", factor->depth, "values", values));
    }
    json_object_set_new(object, "factors", factors);
    json_auto_t *fields = json_pack("{so}", "scaling", object);
    report_write_page(file, fields);
    return true;
}

static void append_headings(GString *record, const struct study *study, const limit_array *limits, const char *lead)
{
    array_each (limit, limits) {
        g_autoptr(GString) heading = g_string_new(NULL);
        for (uint32_t node = limit->callpath; node != NONE; node = study->callpaths.items[node].parent)
            g_string_prepend(g_string_prepend(heading, node == limit->callpath ? "" : " > "),
                             study->callpaths.items[node].name);
        csv_append_text(record, g_string_prepend(heading, lead)->str);
    }
}

static void append_number(GString *record, double number)
{
    g_string_append_printf(record, "%.10g,", number);
}

bool study_write_csv(FILE *file, const void *content, G_GNUC_UNUSED GError **error)
{
    const struct study *study = content;
    g_autoptr(GString) record =
        g_string_new("name,scaling,cores,ranks,nodes,duration,computation,speedup,scaled_speedup,");
    if (study->counts_devices)
        g_string_append(record, "devices,");
    for (const struct factor *factor = study->factors; factor->key; factor++)
        g_string_append_printf(record, "%s%s%s,", factor->group ?: "", factor->group ? "_" : "", factor->key);
    append_headings(record, study, &study->limits, "time: ");
    append_headings(record, study, &study->waits, "waiting: ");
    csv_write_record(file, record);
    array_each (run, &study->runs) {
        csv_append_text(record, run->name);
        g_string_append_printf(record, "%s,%u,%u,%u,", scaling_name(study), run->cores, run->ranks, run->nodes);
        append_number(record, run->duration);
        append_number(record, run->useful);
        append_number(record, run->speedup);
        if (study->scaling == SCALING_WEAK)
            append_number(record, study_scaled_speedup(study, run));
        else
            csv_append_text(record, NULL);
        if (study->counts_devices)
            append_number(record, run->devices);
        for (const struct factor *factor = study->factors; factor->key; factor++) {
            if (factor_value(factor, run))
                append_number(record, json_number_value(factor_value(factor, run)));
            else
                csv_append_text(record, NULL);
        }
        array_each (limit, &study->limits)
            append_number(record, limit->times[run - study->runs.items]);
        array_each (limit, &study->waits)
            append_number(record, limit->times[run - study->runs.items]);
        csv_write_record(file, record);
    }
    return true;
}
