/*
 * A row as bytes that deflate well, which share/viewer/model/rows.js reads. Numbers are 64-bit little-endian:
 *
 *     row      = precision, group size, count, sequence of steps from place to place, sequence of codes
 *     sequence = least member, number of planes, the planes
 *
 * A plane has one byte of every member's distance from the least, and the plane of the lowest bytes comes first. A code
 * is a value as a floating-point number with `precision` bits of fraction, so small values are their own codes.
 */
#pragma once

#include "analyzer/write/html/tables.h"

/* Exact up to 2^48, which is 78 hours in one cell. More would not fit the viewer's numbers. */
enum { ROW_EXACT_BITS = 47 };

struct row_precision {
    int bits;            /* The relative error is at most 2^-(bits + 1). */
    uint32_t group_size; /* So many consecutive locations share a sum, where that makes the row shorter. */
};

void row_encode(byte_array *out, const struct table_row *row, struct row_precision precision);
