/* One plane of the cube: a row of integer sums for each metric, by call path or by location. */
#pragma once

#include "analyzer/catalog/catalog.h"
#include "analyzer/replay/slicing.h"

struct tally {
    const struct catalog *catalog;
    size_t width;
    int64_t **rows;             /* NULL for a metric that has nothing yet. */
    struct slice_cursor cursor; /* The slice that amounts go to. */
    int64_t ***series;          /* By metric, column and slice; NULL at any level that has nothing. */
    ARRAY(int64_t *) blocks;    /* What the series are cut from. */
    size_t series_left;         /* In the last block. */
};

/* Without a slicing, or with one slice, it keeps no series. */
struct tally tally_new(const struct catalog *catalog, size_t width, const struct slicing *slicing);
void tally_free(struct tally *tally);

static inline int64_t *tally_row(struct tally *tally, uint32_t metric)
{
    return tally->rows[metric] ?: (tally->rows[metric] = g_new0(int64_t, tally->width));
}

int64_t *tally_new_series(struct tally *tally);

/* Only for a tally that keeps series. */
static inline int64_t *tally_series(struct tally *tally, uint32_t metric, uint32_t column)
{
    int64_t **row = tally->series[metric] ?: (tally->series[metric] = g_new0(int64_t *, tally->width));
    return row[column] ?: (row[column] = tally_new_series(tally));
}

/* A sum that only an absurd trace can reach stops at the largest value, and does not wrap around. */
static inline int64_t sum_saturated(int64_t sum, uint64_t amount)
{
    return amount > (uint64_t)(INT64_MAX - sum) ? INT64_MAX : sum + (int64_t)amount;
}

/* Says when the amounts that follow happened. */
static inline void tally_seek(struct tally *tally, patan_time time)
{
    slice_cursor_move(&tally->cursor, time);
}

/* The same for a call, whose node it returns. */
static inline uint32_t tally_seek_call(struct tally *tally, const struct location *location, uint32_t position)
{
    tally_seek(tally, location->timeline.entries.items[position].time);
    return location->timeline.entries.items[position].node;
}

static inline void tally_add(struct tally *tally, uint32_t metric, uint32_t column, uint64_t amount)
{
    int64_t *sum = &tally_row(tally, metric)[column];
    *sum = sum_saturated(*sum, amount);
    if (tally->series && amount) {
        sum = &tally_series(tally, metric, column)[tally->cursor.slice];
        *sum = sum_saturated(*sum, amount);
    }
}

/* Adds to the metric and to those of its ancestors that are sums of their children. */
static inline void tally_add_upwards(struct tally *tally, uint32_t metric, uint32_t column, uint64_t amount)
{
    for (; metric != NONE; metric = catalog_summing_parent(tally->catalog, metric))
        tally_add(tally, metric, column, amount);
}

/* Adds an amount that came about evenly during a stretch of time. */
static inline void tally_spread(struct tally *tally, uint32_t metric, uint32_t column, uint64_t amount,
                                struct stretch when)
{
    for (tally_seek(tally, when.from); G_UNLIKELY(when.until > tally->cursor.until); tally_seek(tally, when.from)) {
        uint64_t part = (unsigned __int128)amount * (tally->cursor.until - when.from) / (when.until - when.from);
        tally_add(tally, metric, column, part);
        amount -= part;
        when.from = tally->cursor.until;
    }
    tally_add(tally, metric, column, amount);
}

static inline void tally_add_time(struct tally *tally, uint32_t metric, uint32_t column, struct stretch when)
{
    tally_spread(tally, metric, column, when.until - when.from, when);
}

/* Adds a cell with its series, which is ignored if the tally keeps none. */
void tally_add_series(struct tally *tally, uint32_t metric, uint32_t column, int64_t amount, const int64_t *series);

/* Adds each metric in [first, end) to its parent, which for these must be the sum of its children and its own part. */
void tally_sum_upwards(struct tally *tally, uint32_t first, uint32_t end);

void series_add(int64_t *sums, const int64_t *amounts, uint32_t count);

/* Divides the total in the ratio of the weights, into parts that add up to it. Without any weight they are equal. */
void series_apportion(int64_t *parts, int64_t total, const double *weights, uint32_t count);
