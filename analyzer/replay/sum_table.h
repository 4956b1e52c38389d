/* One plane of the cube: a row of integer sums for each metric, by call path or by location. */
#pragma once

#include "analyzer/catalog/catalog.h"
#include "analyzer/model/during.h"
#include "analyzer/replay/slicing.h"

struct sum_table {
    const struct catalog *catalog;
    size_t width;
    int64_t **rows;                  /* NULL for a metric that has nothing yet. */
    struct slice_cursor cursor;      /* The slice that amounts go to. */
    int64_t ***series;               /* By metric, column and slice; NULL at any level that has nothing. */
    ARRAY(int64_t *) blocks;         /* What the series are cut from. */
    const struct location *location; /* Or NULL. What happens in one of its gaps is spread evenly over that gap. */
    struct stretch period;           /* Around the time that was last sought: a gap, or a slice's part between two. */
    struct stretch during;           /* What counts. Only a period that is a gap reaches across its bounds. */
    bool is_in_gap, is_cut;          /* The period; it is cut if not all of it counts. */
    size_t series_left;              /* In the last block. */
};

/* Without a slicing, or with one slice, it keeps no series. */
struct sum_table sum_table_new(const struct catalog *catalog, size_t width, const struct slicing *slicing);
void sum_table_free(struct sum_table *table);

/* Only for a table that keeps no series. */
void sum_table_clear(struct sum_table *table);

static inline int64_t *sum_table_row(struct sum_table *table, uint32_t metric)
{
    return table->rows[metric] ?: (table->rows[metric] = g_new0(int64_t, table->width));
}

int64_t *sum_table_new_series(struct sum_table *table);

/* Only for a table that keeps series. */
static inline int64_t *sum_table_series(struct sum_table *table, uint32_t metric, uint32_t column)
{
    int64_t **row = table->series[metric] ?: (table->series[metric] = g_new0(int64_t *, table->width));
    return row[column] ?: (row[column] = sum_table_new_series(table));
}

/* A sum that only an absurd trace can reach stops at the largest value, and does not wrap around. */
static inline int64_t sum_saturated(int64_t sum, uint64_t amount)
{
    return amount > (uint64_t)(INT64_MAX - sum) ? INT64_MAX : sum + (int64_t)amount;
}

void sum_table_move(struct sum_table *table, patan_time time);
void sum_table_spread_over_gap(struct sum_table *table, int64_t *series, uint64_t amount);

static inline void sum_table_follow(struct sum_table *table, const struct location *location)
{
    table->location = location;
    table->period = (struct stretch){0, 0};
}

/* Says when the amounts that follow happened. */
static inline void sum_table_seek(struct sum_table *table, patan_time time)
{
    if (G_UNLIKELY(time < table->period.from || time >= table->period.until))
        sum_table_move(table, time);
}

/* The same for a call, whose node it returns. */
static inline uint32_t sum_table_seek_call(struct sum_table *table, const struct location *location, uint32_t position)
{
    sum_table_seek(table, location->timeline.entries.items[position].time);
    return location->timeline.entries.items[position].node;
}

/* What counts of an amount in the present period. */
static inline uint64_t sum_table_counted(const struct sum_table *table, uint64_t amount)
{
    return G_LIKELY(!table->is_cut) ? amount
           : table->is_in_gap       ? amount_within(amount, table->period, table->during)
                                    : 0;
}

static inline __attribute__((always_inline)) void sum_table_add(struct sum_table *table, uint32_t metric,
                                                                uint32_t column, uint64_t amount)
{
    amount = sum_table_counted(table, amount);
    int64_t *sum = &sum_table_row(table, metric)[column];
    *sum = sum_saturated(*sum, amount);
    if (G_UNLIKELY(table->is_in_gap) && table->series && amount) {
        sum_table_spread_over_gap(table, sum_table_series(table, metric, column), amount);
    } else if (table->series && amount) {
        sum = &sum_table_series(table, metric, column)[table->cursor.slice];
        *sum = sum_saturated(*sum, amount);
    }
}

/* Adds to the metric and to those of its ancestors that are sums of their children. */
static inline void sum_table_add_upwards(struct sum_table *table, uint32_t metric, uint32_t column, uint64_t amount)
{
    for (; metric != NONE; metric = catalog_summing_parent(table->catalog, metric))
        sum_table_add(table, metric, column, amount);
}

/* Adds an amount that came about evenly during a stretch of time. */
static inline void sum_table_spread(struct sum_table *table, uint32_t metric, uint32_t column, uint64_t amount,
                                    struct stretch when)
{
    for (sum_table_seek(table, when.from); G_UNLIKELY(when.until > table->period.until);
         sum_table_seek(table, when.from)) {
        uint64_t part = (unsigned __int128)amount * (table->period.until - when.from) / (when.until - when.from);
        sum_table_add(table, metric, column, part);
        amount -= part;
        when.from = table->period.until;
    }
    sum_table_add(table, metric, column, amount);
}

static inline void sum_table_add_time(struct sum_table *table, uint32_t metric, uint32_t column, struct stretch when)
{
    sum_table_spread(table, metric, column, when.until - when.from, when);
}

/* Adds a cell with its series, which is ignored if the table keeps none. */
void sum_table_add_series(struct sum_table *table, uint32_t metric, uint32_t column, int64_t amount,
                          const int64_t *series);

/* Adds each metric in [first, end) to its parent, which for these must be the sum of its children and its own part. */
void sum_table_sum_upwards(struct sum_table *table, uint32_t first, uint32_t end);

void series_add(int64_t *sums, const int64_t *amounts, uint32_t count);

/* Divides the total in the ratio of the weights, into parts that add up to it. Without any weight they are equal. */
void series_apportion(int64_t *parts, int64_t total, const double *weights, uint32_t count);
