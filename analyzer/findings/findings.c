#include "analyzer/findings/findings.h"

#include "analyzer/support/sort.h"

/* A finding takes at least 1/200 of all time, and a rank concerned has at least 1/4 of the worst rank's part. */
enum { SMALLEST_SHARE = 200, NOTABLE_PART = 4 };

static bool gives_advice(const struct catalog *catalog, uint32_t metric)
{
    return metric != NONE && catalog->metrics.items[metric].declared.advice &&
           metric_is_time(&catalog->metrics.items[metric]);
}

static uint32_t find_detail(const struct cube *cube, const struct catalog *catalog, const struct finding *finding)
{
    uint32_t detail = finding->metric;
    for (uint32_t child = detail + 1; child < catalog->metrics.count; child++) {
        if (catalog->metrics.items[child].parent != detail || !gives_advice(catalog, child))
            continue;
        cell_array row = cube_row(cube, child, finding->callpath);
        if (cells_sum(&row) > finding->time / 2)
            detail = child;
    }
    return detail;
}

static void find_ranks(struct finding *finding, const cell_array *row, const struct trace *trace)
{
    g_autofree int64_t *by_rank = g_new0(int64_t, trace->processes.count);
    array_each (cell, row) {
        uint32_t rank = trace->locations.items[cell->location].info.rank;
        by_rank[rank] += MIN(cell->value, INT64_MAX - by_rank[rank]);
        if (by_rank[rank] > finding->worst_time) {
            finding->worst_time = by_rank[rank];
            finding->worst_rank = rank;
        }
    }
    for (uint32_t rank = 0; rank < trace->processes.count; rank++)
        if (by_rank[rank] && by_rank[rank] >= finding->worst_time / NOTABLE_PART)
            *array_push(&finding->ranks) = rank;
}

static bool larger(const void *a, const void *b, G_GNUC_UNUSED const void *context)
{
    return ((const struct finding *)a)->time > ((const struct finding *)b)->time;
}

finding_array findings_collect(const struct cube *cube, const struct trace *trace, const struct catalog *catalog)
{
    finding_array findings = {0};
    for (uint32_t metric = 0; metric < catalog->metrics.count; metric++) {
        if (!gives_advice(catalog, metric) || gives_advice(catalog, catalog->metrics.items[metric].parent))
            continue;
        for (uint32_t callpath = OUTSIDE + 1; callpath < cube->callpath_count; callpath++) {
            cell_array row = cube_row(cube, metric, callpath);
            struct finding finding = {.metric = metric, .callpath = callpath, .time = cells_sum(&row)};
            if (finding.time <= cube->totals[METRIC_TIME] / SMALLEST_SHARE)
                continue;
            finding.detail = find_detail(cube, catalog, &finding);
            find_ranks(&finding, &row, trace);
            *array_push(&findings) = finding;
        }
    }
    array_sort(&findings, larger, NULL);
    return findings;
}

void findings_free(finding_array *findings)
{
    array_each (finding, findings)
        array_free(&finding->ranks);
    array_free(findings);
}
