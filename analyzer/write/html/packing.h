/* Fits the tables into the page, with as little loss as their size allows. */
#pragma once

#include "analyzer/write/html/tables.h"

/* Appends {"table": [[metric, key, total, "row"], ...], ...}. The totals are exact in any case. Reorders the rows. */
void packing_append(GString *page, table_row_array *rows, size_t budget);
