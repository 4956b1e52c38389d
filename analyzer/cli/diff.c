#include "analyzer/cli/diff.h"

#include <sys/stat.h>

#include "analyzer/cli/outputs.h"
#include "analyzer/write/csv/csv_fields.h"
#include "analyzer/write/diff/comparison.h"
#include "analyzer/write/html/report.h"

static bool write_page(FILE *file, const void *diff, GError **error)
{
    json_auto_t *fields = json_pack("{so}", "comparison", diff_json(diff));
    return report_write_page(file, fields, error);
}

static bool write_json(FILE *file, const void *diff, G_GNUC_UNUSED GError **error)
{
    json_auto_t *object = diff_json(diff);
    json_dumpf(object, file, JSON_REAL_PRECISION(15));
    fputc('\n', file);
    return true;
}

static bool write_table(FILE *file, const void *content, G_GNUC_UNUSED GError **error)
{
    const struct diff *diff = content;
    g_autoptr(GString) record = g_string_new("metric,unit,callpath,region,file,line,before,after,change,");
    csv_write_record(file, record);
    array_each (value, &diff->values) {
        const struct result_metric *metric = &diff->metrics.items[value->metric];
        csv_append_text(record, metric->id);
        csv_append_text(record, metric->unit);
        csv_append_callpath(record, diff->callpaths.items, value->callpath);
        csv_append_value(record, metric, value->values[BEFORE]);
        csv_append_value(record, metric, value->values[AFTER]);
        csv_append_value(record, metric, value->values[AFTER] - value->values[BEFORE]);
        csv_write_record(file, record);
    }
    return true;
}

static output_writer *writer_for(const char *path)
{
    if (output_has_ending(path, ".html"))
        return write_page;
    if (output_has_ending(path, ".csv"))
        return write_table;
    return output_has_ending(path, ".json") && !output_has_ending(path, ".perfetto.json") ? write_json : NULL;
}

bool diff_check_format(const char *path, GError **error)
{
    return writer_for(path) ||
           fail(error, "a comparison cannot be written as %s; end the name with .html, .csv or .json", path);
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

GString *diff_run(const struct result *before, const struct result *after, char *const *names, char *const *outputs,
                  GError **error)
{
    for (char *const *output = outputs; output && *output; output++) {
        if (is_same_file(*output, names[BEFORE]) || is_same_file(*output, names[AFTER])) {
            fail(error, "the comparison would replace %s, which is one of the runs; choose another name", *output);
            return NULL;
        }
    }
    struct diff diff;
    diff_make(&diff, (const struct result *[SIDES]){before, after}, names);
    bool ok = true;
    for (char *const *output = outputs; ok && output && *output; output++)
        ok = output_create(*output, writer_for(*output), &diff, error);
    GString *text = ok ? diff_text(&diff) : NULL;
    diff_free(&diff);
    return text;
}
