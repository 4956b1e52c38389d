#include "analyzer/write/html/row_code.h"

typedef ARRAY(int64_t) number_array;

static void put_word(byte_array *out, uint64_t number)
{
    bytes_append(out, &(uint64_t){GUINT64_TO_LE(number)}, sizeof number);
}

/* Frees the numbers. */
static void put_sequence(byte_array *out, number_array *numbers)
{
    int64_t least = numbers->count ? numbers->items[0] : 0, most = least;
    array_each (number, numbers) {
        least = MIN(least, *number);
        most = MAX(most, *number);
    }
    unsigned planes = most == least ? 0 : (g_bit_storage(most - least) + 7) / 8;
    put_word(out, least);
    put_word(out, planes);
    for (unsigned plane = 0; plane < planes; plane++) {
        uint8_t *bytes = bytes_extend(out, numbers->count);
        array_each (number, numbers)
            *bytes++ = (*number - least) >> 8 * plane;
    }
    array_free(numbers);
}

static int64_t value_code(int64_t value, int bits)
{
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    int shift = MAX(0, (int)g_bit_storage(size) - bits - 1);
    int64_t code = (int64_t)(((uint64_t)shift << bits) + ((size + (UINT64_C(1) << shift) / 2) >> shift));
    return value < 0 ? -code : code;
}

static cell_array cells_group(const struct table_row *row, uint32_t group_size, size_t place_count)
{
    g_autofree uint64_t *sums = g_new0(uint64_t, place_count);
    array_each (cell, &row->cells)
        sums[cell->location / row->stride / group_size * row->stride + cell->location % row->stride] += cell->value;
    cell_array groups = {0};
    for (size_t place = 0; place < place_count; place++) {
        if (sums[place])
            *array_push(&groups) = (struct cell){.location = place, .value = (int64_t)sums[place]};
    }
    return groups;
}

void row_encode(byte_array *out, const struct table_row *row, struct row_precision precision)
{
    size_t place_count = (size_t)((row->width + precision.group_size - 1) / precision.group_size) * row->stride;
    bool is_grouped = row->cells.count > place_count;
    cell_array groups = is_grouped ? cells_group(row, precision.group_size, place_count) : (cell_array){0};
    number_array steps = {0}, codes = {0};
    int64_t place = -1;
    array_each (cell, is_grouped ? &groups : &row->cells) {
        *array_push(&steps) = cell->location - place;
        *array_push(&codes) = value_code(cell->value, precision.bits);
        place = cell->location;
    }
    put_word(out, precision.bits);
    put_word(out, is_grouped ? precision.group_size : 1);
    put_word(out, codes.count);
    put_sequence(out, &steps);
    put_sequence(out, &codes);
    array_free(&groups);
}
