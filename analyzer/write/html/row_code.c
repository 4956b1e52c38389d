#include "analyzer/write/html/row_code.h"

#include "analyzer/support/sort.h"

enum { FIELD_BITS = 6, ALL_EQUAL = 63, MAX_BITS = 64, CHUNK_BITS = 32, CENTRE_SAMPLES = 31 };

typedef ARRAY(int64_t) number_array;

struct bit_writer {
    ARRAY(uint8_t) bytes;
    uint64_t pending;
    int pending_count;
};

static int bit_length(uint64_t number)
{
    return number ? MAX_BITS - __builtin_clzll(number) : 0;
}

/* The lowest `count` bits. */
static void put_bits(struct bit_writer *writer, uint64_t bits, int count)
{
    while (count > 0) {
        int chunk = MIN(count, CHUNK_BITS);
        count -= chunk;
        writer->pending = writer->pending << chunk | (bits >> count & ((UINT64_C(1) << chunk) - 1));
        for (writer->pending_count += chunk; writer->pending_count >= 8; writer->pending_count -= 8)
            *array_push(&writer->bytes) = (uint8_t)(writer->pending >> (writer->pending_count - 8));
    }
}

static void put_number(struct bit_writer *writer, uint64_t number, int order)
{
    int excess = MAX(0, bit_length(number) - order);
    put_bits(writer, 1, excess + 1);
    put_bits(writer, number, excess ? order + excess - 1 : order);
}

static uint64_t sign_fold(int64_t number)
{
    return number < 0 ? 2 * (uint64_t)-number - 1 : 2 * (uint64_t)number;
}

static int64_t sample_median(const number_array *numbers)
{
    number_array samples = {0};
    size_t count = MIN(numbers->count, CENTRE_SAMPLES);
    for (size_t i = 0; i < count; i++)
        *array_push(&samples) = numbers->items[(2 * i + 1) * numbers->count / (2 * count)];
    array_sort(&samples, *a < *b);
    int64_t median = count ? samples.items[count / 2] : 0;
    array_free(&samples);
    return median;
}

static int shortest_order(const number_array *numbers, int64_t centre)
{
    size_t by_length[MAX_BITS + 1] = {0}, least = SIZE_MAX;
    int longest = 0, best = ALL_EQUAL;
    array_each (number, numbers) {
        int length = bit_length(sign_fold(*number - centre));
        by_length[length]++;
        longest = MAX(longest, length);
    }
    for (int order = 0; longest && order <= longest; order++) {
        size_t size = 0;
        for (int length = 0; length <= longest; length++)
            size += by_length[length] * (length <= order ? order + 1 : 2 * length - order);
        if (size < least) {
            least = size;
            best = order;
        }
    }
    return best;
}

static void put_sequence(struct bit_writer *writer, const number_array *numbers)
{
    int64_t centre = sample_median(numbers);
    int order = shortest_order(numbers, centre);
    put_number(writer, sign_fold(centre), 0);
    put_bits(writer, order, FIELD_BITS);
    for (size_t i = 0; order != ALL_EQUAL && i < numbers->count; i++)
        put_number(writer, sign_fold(numbers->items[i] - centre), order);
}

static int64_t value_code(int64_t value, int bits)
{
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    int shift = MAX(0, bit_length(size) - bits - 1);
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

void row_encode(GString *out, const struct table_row *row, struct row_precision precision)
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

    struct bit_writer writer = {0};
    put_bits(&writer, precision.bits, FIELD_BITS);
    put_number(&writer, is_grouped ? precision.group_size : 1, 0);
    put_number(&writer, codes.count, 0);
    put_sequence(&writer, &steps);
    put_sequence(&writer, &codes);
    put_bits(&writer, 0, 7);
    g_autofree char *text = g_base64_encode(writer.bytes.items, writer.bytes.count);
    g_string_append(out, text);
    array_free(&writer.bytes);
    array_free(&steps);
    array_free(&codes);
    array_free(&groups);
}
