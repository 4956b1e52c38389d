#include "analyzer/replay/sum_table.h"

struct tally tally_new(const struct catalog *catalog, size_t width, const struct slicing *slicing)
{
    return (struct tally){.catalog = catalog,
                          width,
                          g_new0(int64_t *, catalog->metrics.count),
                          {.slicing = slicing},
                          slicing && slicing->count > 1 ? g_new0(int64_t **, catalog->metrics.count) : NULL};
}

void tally_free(struct tally *tally)
{
    for (size_t metric = 0; metric < tally->catalog->metrics.count; metric++) {
        g_free(tally->rows[metric]);
        if (tally->series)
            g_free(tally->series[metric]);
    }
    array_each (block, &tally->blocks)
        g_free(*block);
    array_free(&tally->blocks);
    g_free(tally->rows);
    g_free(tally->series);
}

int64_t *tally_new_series(struct tally *tally)
{
    enum { SERIES_PER_BLOCK = 32 };
    if (!tally->series_left) {
        tally->series_left = SERIES_PER_BLOCK;
        *array_push(&tally->blocks) = g_new0(int64_t, tally->series_left * tally->cursor.slicing->count);
    }
    return *array_last(&tally->blocks) + --tally->series_left * tally->cursor.slicing->count;
}

void tally_add_series(struct tally *tally, uint32_t metric, uint32_t column, int64_t amount, const int64_t *series)
{
    int64_t *sum = &tally_row(tally, metric)[column];
    *sum = sum_saturated(*sum, amount);
    if (tally->series && amount)
        series_add(tally_series(tally, metric, column), series, tally->cursor.slicing->count);
}

void tally_sum_upwards(struct tally *tally, uint32_t first, uint32_t end)
{
    for (uint32_t metric = end; metric-- > first;) {
        uint32_t parent = tally->catalog->metrics.items[metric].parent;
        for (uint32_t column = 0; parent != NONE && tally->rows[metric] && column < tally->width; column++) {
            int64_t amount = tally->rows[metric][column];
            tally_add_series(tally, parent, column, amount,
                             tally->series && amount ? tally->series[metric][column] : NULL);
        }
    }
}

void series_add(int64_t *sums, const int64_t *amounts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        sums[i] = sum_saturated(sums[i], amounts[i]);
}

void series_apportion(int64_t *parts, int64_t total, const double *weights, uint32_t count)
{
    double all = 0, so_far = 0;
    for (uint32_t i = 0; i < count; i++)
        all += weights[i];
    int64_t given = 0;
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = 0;
        if (all > 0 && weights[i] <= 0)
            continue;
        so_far += weights[i];
        double due = (double)total * (all > 0 ? so_far / all : (i + 1.0) / count);
        parts[i] = (due >= (double)total ? total : MIN((int64_t)(due + 0.5), total)) - given;
        given += parts[i];
    }
}
