#include "analyzer/gate.h"

bool gate_parse(struct gate *gate, const char *limit, const struct catalog *catalog, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("^\\s*(\\w+)\\s*=\\s*(\\d+\\.?\\d*|\\.\\d+)\\s*%?\\s*$", limit, 0, 0);
    if (g_strv_length(parts) < 3)
        return fail(error, "--fail-above takes a metric and a percentage, as in mpi_latesender=5, and not '%s'", limit);
    *gate = (struct gate){catalog_find(catalog, parts[1]), g_ascii_strtod(parts[2], NULL)};
    for (uint32_t metric = 0; gate->metric == NONE && metric < catalog->metrics.count; metric++)
        if (g_ascii_strcasecmp(catalog->metrics.items[metric].declared.id, parts[1]) == 0)
            gate->metric = metric;
    if (gate->metric == NONE || !metric_is_time(&catalog->metrics.items[gate->metric]))
        return fail(error,
                    "--fail-above needs a metric of time, and '%s' is none; patan --list-patterns marks them with [s]",
                    parts[1]);
    return true;
}

char *gate_check(const struct gate *gate, const struct analysis *analysis)
{
    const struct working_phase *phase = &analysis->diagnosis.phase;
    double percent = 100 * working_phase_share(phase, phase->totals[gate->metric]);
    if (percent <= gate->percent)
        return NULL;
    return g_strdup_printf("%s takes %.2f%% of the run, which is above the limit of %g%%",
                           analysis->catalog->metrics.items[gate->metric].declared.id, percent, gate->percent);
}
