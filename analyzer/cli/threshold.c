#include "analyzer/cli/threshold.h"

bool threshold_parse(struct threshold *threshold, const char *limit, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("^\\s*(\\w+)\\s*=\\s*(\\d+\\.?\\d*|\\.\\d+)\\s*%?\\s*$", limit, 0, 0);
    if (g_strv_length(parts) < 3)
        return fail(error, "--fail-above takes a metric and a percentage, as in mpi_latesender=5, and not '%s'", limit);
    *threshold = (struct threshold){g_strdup(parts[1]), g_ascii_strtod(parts[2], NULL)};
    return true;
}

static bool fail_for_metric(const struct threshold *threshold, GError **error)
{
    return fail(error,
                "--fail-above needs a metric of time, and '%s' is none; patan --list-patterns marks them with [s]",
                threshold->metric);
}

bool threshold_check_metric(const struct threshold *threshold, const struct catalog *catalog, GError **error)
{
    array_each (metric, &catalog->metrics)
        if (metric_is_time(metric) && g_ascii_strcasecmp(metric->declared.id, threshold->metric) == 0)
            return true;
    return fail_for_metric(threshold, error);
}

bool threshold_check(const struct threshold *threshold, const struct result *result, char **breach, GError **error)
{
    uint32_t index = result_find_metric(result, threshold->metric);
    array_each (metric, &result->metrics)
        if (index == NONE && g_ascii_strcasecmp(metric->id, threshold->metric) == 0)
            index = metric - result->metrics.items;
    if (index == NONE || !result->metrics.items[index].is_time)
        return fail_for_metric(threshold, error);
    const json_t *totals = json_object_get(json_object_get(result->fields, "working_phase"), "totals");
    if (!totals)
        return fail(error, "--fail-above needs the working phase's totals, which this cube lacks; give the trace");
    const char *id = result->metrics.items[index].id;
    double time = json_number_value(json_object_get(totals, "time"));
    double percent = time > 0 ? 100 * json_number_value(json_object_get(totals, id)) / time : 0;
    if (percent > threshold->percent)
        *breach = g_strdup_printf("%s takes %.2f%% of the run, which is above the limit of %g%%", id, percent,
                                  threshold->percent);
    return true;
}
