#include "analyzer/write/csv/csv_fields.h"
#include "analyzer/write/diff/comparison.h"
#include "analyzer/write/writers.h"

bool diff_write_html(FILE *file, const void *diff, G_GNUC_UNUSED GError **error)
{
    json_auto_t *fields = json_pack("{so}", "comparison", diff_json(diff));
    report_write_page(file, fields);
    return true;
}

bool diff_write_json(FILE *file, const void *diff, G_GNUC_UNUSED GError **error)
{
    json_auto_t *object = diff_json(diff);
    json_dumpf(object, file, JSON_REAL_PRECISION(15));
    fputc('\n', file);
    return true;
}

bool diff_write_csv(FILE *file, const void *content, G_GNUC_UNUSED GError **error)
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
