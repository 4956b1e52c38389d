/* The result: severities by metric, call path and location. All are integers, so no order of summing can change them.
 */
#pragma once

#include "analyzer/catalog/catalog.h"
#include "analyzer/exchange/exchange.h"
#include "analyzer/replay/slices.h"
#include "analyzer/result/cell.h"

struct cube {
    size_t callpath_count;
    cell_array
        *callpaths;  /* By the nodes of the trace's call tree; each sorted by metric and location, without zeros. */
    int64_t *totals; /* By metric. */
    int64_t *compute_totals; /* Likewise, over the call paths that compute. */
    struct slices slices;
};

/* All but the slices. */
void cube_init(struct cube *cube, const struct trace *trace, const struct catalog *catalog);

/* Takes the severities that a stage has just mailed. */
void cube_collect(struct cube *cube, struct exchange *exchange);

/* Runs the profile callbacks, and brings the cells into their order. */
bool cube_finish(struct cube *cube, const struct trace *trace, const struct catalog *catalog, struct exchange *exchange,
                 GPtrArray *warnings, GError **error);
void cube_free(struct cube *cube);

/* A view of one metric's cells at one call path. */
cell_array cube_row(const struct cube *cube, uint32_t metric, uint32_t callpath);

/* Adds that row to sums by location. */
void cube_add_row(const struct cube *cube, uint32_t metric, uint32_t callpath, int64_t *sums);

/* The sum of a metric's rows at several call paths. The caller frees it. */
cell_array cube_rows_sum(const struct cube *cube, uint32_t metric, const uint32_t *callpaths, size_t count,
                         size_t location_count);

int64_t cells_sum(const cell_array *cells);

static inline int64_t cube_sum(const struct cube *cube, uint32_t metric, uint32_t callpath)
{
    cell_array row = cube_row(cube, metric, callpath);
    return cells_sum(&row);
}
