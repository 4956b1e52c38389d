/* One plane of the cube: a row of integer sums for each metric, by call path or by location. */
#pragma once

#include "analyzer/catalog/catalog.h"

struct tally {
    const struct catalog *catalog;
    size_t width;
    int64_t **rows; /* NULL for a metric that has nothing yet. */
};

static inline struct tally tally_new(const struct catalog *catalog, size_t width)
{
    return (struct tally){catalog, width, g_new0(int64_t *, catalog->metrics.count)};
}

static inline void tally_free(struct tally *tally)
{
    for (size_t metric = 0; metric < tally->catalog->metrics.count; metric++)
        g_free(tally->rows[metric]);
    g_free(tally->rows);
}

static inline int64_t *tally_row(struct tally *tally, uint32_t metric)
{
    return tally->rows[metric] ?: (tally->rows[metric] = g_new0(int64_t, tally->width));
}

/* A sum that only an absurd trace can reach stops at the largest value, and does not wrap around. */
static inline int64_t sum_saturated(int64_t sum, uint64_t amount)
{
    return amount > (uint64_t)(INT64_MAX - sum) ? INT64_MAX : sum + (int64_t)amount;
}

static inline void tally_add(struct tally *tally, uint32_t metric, uint32_t column, uint64_t amount)
{
    int64_t *sum = &tally_row(tally, metric)[column];
    *sum = sum_saturated(*sum, amount);
}

/* Adds to the metric and to those of its ancestors that are sums of their children. */
static inline void tally_add_upwards(struct tally *tally, uint32_t metric, uint32_t column, uint64_t amount)
{
    for (; metric != NONE; metric = catalog_summing_parent(tally->catalog, metric))
        tally_add(tally, metric, column, amount);
}
