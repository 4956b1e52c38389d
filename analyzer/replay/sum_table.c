#include "analyzer/replay/sum_table.h"

enum { SERIES_PER_BLOCK = 32 };

static size_t block_size(const struct sum_table *table)
{
    return (size_t)SERIES_PER_BLOCK * table->cursor.slicing->count;
}

struct sum_table sum_table_new(const struct catalog *catalog, size_t width, const struct slicing *slicing)
{
    return (struct sum_table){.catalog = catalog,
                              width,
                              g_new0(int64_t *, catalog->metrics.count),
                              {.slicing = slicing},
                              slicing && slicing->count > 1 ? g_new0(int64_t **, catalog->metrics.count) : NULL,
                              .during = ALL_TIME};
}

void sum_table_free(struct sum_table *table)
{
    for (size_t metric = 0; metric < table->catalog->metrics.count; metric++) {
        if (!table->rows[metric])
            continue;
        g_free(table->rows[metric]);
        if (table->series)
            g_free(table->series[metric]);
    }
    array_each (block, &table->blocks)
        array_resize(*block, block_size(table), 0, sizeof **block);
    array_free(&table->blocks);
    g_free(table->rows);
    g_free(table->series);
}

void sum_table_clear(struct sum_table *table)
{
    for (int64_t **row = table->rows, **end = row + table->catalog->metrics.count; row < end; row++)
        if (*row)
            memset(*row, 0, table->width * sizeof **row);
}

int64_t *sum_table_new_series(struct sum_table *table)
{
    if (!table->series_left) {
        table->series_left = SERIES_PER_BLOCK;
        *array_push(&table->blocks) =
            memset(array_resize(NULL, 0, block_size(table), sizeof(int64_t)), 0, block_size(table) * sizeof(int64_t));
    }
    return *array_last(&table->blocks) + --table->series_left * table->cursor.slicing->count;
}

static void period_find(struct sum_table *table, patan_time time)
{
    slice_cursor_move(&table->cursor, time);
    table->period = (struct stretch){table->cursor.from, table->cursor.until};
    table->is_in_gap = false;
    const struct location *location = table->location;
    if (!location)
        return;
    size_t next = array_count_leading(gap, &location->gaps, gap_times(location, gap).until <= time);
    if (next > 0)
        table->period.from = MAX(table->period.from, gap_times(location, &location->gaps.items[next - 1]).until);
    if (next == location->gaps.count)
        return;
    struct stretch gap = gap_times(location, &location->gaps.items[next]);
    table->is_in_gap = gap.from <= time;
    table->period = table->is_in_gap ? gap : (struct stretch){table->period.from, MIN(table->period.until, gap.from)};
}

void sum_table_move(struct sum_table *table, patan_time time)
{
    period_find(table, time);
    struct stretch during = table->during;
    if (!table->is_in_gap)
        table->period = stretch_clamp(table->period, time < during.from     ? (struct stretch){INT64_MIN, during.from}
                                                     : time >= during.until ? (struct stretch){during.until, INT64_MAX}
                                                                            : during);
    table->is_cut = table->period.from < during.from || table->period.until > during.until;
}

void sum_table_spread_over_gap(struct sum_table *table, int64_t *series, uint64_t amount)
{
    struct slice_cursor cursor = table->cursor;
    struct stretch counted = stretch_clamp(table->period, table->during);
    for (patan_time from = counted.from, until = counted.until; from < until; from = cursor.until) {
        int64_t *sum = &series[slice_cursor_move(&cursor, from)];
        uint64_t part = (unsigned __int128)amount * (MIN(cursor.until, until) - from) / (until - from);
        *sum = sum_saturated(*sum, part);
        amount -= part;
    }
}

void sum_table_add_series(struct sum_table *table, uint32_t metric, uint32_t column, int64_t amount,
                          const int64_t *series)
{
    int64_t *sum = &sum_table_row(table, metric)[column];
    *sum = sum_saturated(*sum, amount);
    if (table->series && amount)
        series_add(sum_table_series(table, metric, column), series, table->cursor.slicing->count);
}

void sum_table_sum_upwards(struct sum_table *table, uint32_t first, uint32_t end)
{
    for (uint32_t metric = end; metric-- > first;) {
        uint32_t parent = table->catalog->metrics.items[metric].parent;
        for (uint32_t column = 0; parent != NONE && table->rows[metric] && column < table->width; column++) {
            int64_t amount = table->rows[metric][column];
            sum_table_add_series(table, parent, column, amount,
                                 table->series && amount ? table->series[metric][column] : NULL);
        }
    }
}

void series_add(int64_t *sums, const int64_t *amounts, uint32_t count)
{
    /* sum_saturated without a comparison, which leaves it to vector instructions. */
#pragma omp simd
    for (uint32_t i = 0; i < count; i++) {
        uint64_t sum = (uint64_t)sums[i] + (uint64_t)amounts[i];
        sums[i] = (int64_t)((sum | -((sum | (uint64_t)amounts[i]) >> 63)) & INT64_MAX);
    }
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
