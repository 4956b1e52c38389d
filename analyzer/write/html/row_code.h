/*
 * A row as a stream of bits, the highest first, which share/viewer/model/rows.js reads:
 *
 *     row      = precision (6 bits), group size, count, sequence of steps from place to place, sequence of codes
 *     sequence = centre, order (6 bits), and unless the order is 63, each member's distance from the centre
 *
 * A number of order k is as many zeros as it has bits beyond k, a one, and its bits without a leading one that the
 * zeros imply. Signs are folded into the lowest bit. Distances have their sequence's order, and other numbers order 0.
 * A code is a value as a floating-point number with `precision` bits of fraction, so small values are their own codes.
 */
#pragma once

#include "analyzer/write/html/tables.h"

/* Exact up to 2^48, which is 78 hours in one cell. More would not fit the viewer's numbers. */
enum { ROW_EXACT_BITS = 47 };

struct row_precision {
    int bits;            /* The relative error is at most 2^-(bits + 1). */
    uint32_t group_size; /* So many consecutive locations share a sum, where that makes the row shorter. */
};

/* Appends the row in base64. */
void row_encode(GString *out, const struct table_row *row, struct row_precision precision);
