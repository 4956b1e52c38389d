/*
 * Every metric over time. All four dimensions in full would dwarf the cube, so there are two tables: one by location,
 * and one by call path and group of locations. The groups are single locations unless the run is large.
 */
#pragma once

#include "analyzer/replay/sum_table.h"

/* Series by metric and column. Locations add theirs at once, since mailing them would take a series for every cell. */
struct series_table {
    GMutex lock;
    struct id_map row_by_key;
    ARRAY(uint64_t) keys;
    ARRAY(int64_t) values;
};

/* Has no tables if there is only one slice. */
struct slices {
    struct slicing slicing;
    struct slicing *by_process; /* If iterations are the slices; without bounds for a process that marks none. */
    uint32_t process_count, iterations_per_slice;
    uint32_t group_size, group_count, location_count;
    struct series_table *by_group;    /* Their columns are call paths. */
    struct series_table *by_location; /* Their only column is 0. */
};

/* `wanted` is a number or SLICES_BY_ITERATIONS. */
void slices_init(struct slices *slices, int wanted, const struct trace *trace, const struct network *network,
                 GPtrArray *warnings);
void slices_free(struct slices *slices);

static inline const struct slicing *slices_on(const struct slices *slices, const struct location *location)
{
    const struct slicing *own = slices->by_process ? &slices->by_process[location->info.rank] : NULL;
    return own && own->bounds ? own : &slices->slicing;
}

/* From any thread. Whatever goes to one table has to go to the other too, but may be summed up for that first. */
void slices_add_to_callpath(struct slices *slices, uint32_t metric, uint32_t callpath, uint32_t location,
                            const int64_t *series);
void slices_add_to_location(struct slices *slices, uint32_t metric, uint32_t location, const int64_t *series);

/* Adds the other workers' tables to the leader's. */
void slices_gather(struct slices *slices, const struct network *network);

/* Adds a call path's series on all locations to `sums`, while nothing is being added. */
void slices_sum(const struct slices *slices, uint32_t metric, uint32_t callpath, double *sums);

/* Finds a series, or adds one of zeros. The pointer is valid until the table grows. */
int64_t *series_table_open(struct series_table *table, uint32_t metric, uint32_t column, uint32_t count);

/* NULL if there is none. */
static inline int64_t *series_table_find(const struct series_table *table, uint32_t metric, uint32_t column,
                                         uint32_t count)
{
    uint32_t row = id_map_get(&table->row_by_key, id_pair(metric, column));
    return row == NONE ? NULL : table->values.items + (size_t)row * count;
}

void series_table_free(struct series_table *table);
