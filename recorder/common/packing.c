/*
 * A program repeats itself, so a record is much like its model: the latest one that had the same first word after the
 * same enter. Only the bits that differ are kept. See "Blocks" in docs/internals/journal-format.md.
 */
#include "recorder/common/packing.h"

#include <string.h>

typedef uint64_t __attribute__((may_alias)) word;

/* The padding lets a pair of words be moved whole, however few of their bytes count. */
enum { SLOT_BITS = 11, PADDING = 1 + 2 * sizeof(word) };

static inline size_t record_words(uint64_t first_word)
{
    return (uint16_t)(first_word >> 16);
}

/* `slots` has the places of earlier records, in words. A place that is cut to 16 bits is an earlier one too. */
static inline const word *model_swap(uint16_t *slots, uint64_t *enter, uint64_t first_word, const word *start,
                                     const word *record)
{
    *enter = (uint8_t)first_word == JOURNAL_ENTER ? first_word : *enter;
    uint16_t *slot = &slots[(first_word + (*enter >> 24)) * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
    const word *model = start + *slot;
    *slot = record - start;
    return model;
}

static inline uint8_t *pair_pack(uint8_t *out, uint64_t first, uint64_t second)
{
    uint8_t *control = out++;
    unsigned first_size = 0, second_size = 0;
    if (first) {
        memcpy(out, &first, sizeof first);
        out += first_size = (71 - __builtin_clzll(first)) / 8;
    }
    if (second) {
        memcpy(out, &second, sizeof second);
        out += second_size = (71 - __builtin_clzll(second)) / 8;
    }
    *control = first_size | second_size << 4;
    return out;
}

static inline const uint8_t *pair_unpack(const uint8_t *in, uint64_t pair[2])
{
    static const uint64_t masks[16] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX};
    unsigned first_size = *in & 15, second_size = *in >> 4;
    memcpy(&pair[0], in + 1, sizeof *pair);
    memcpy(&pair[1], in + 1 + (first_size < 8 ? first_size : 8), sizeof *pair);
    pair[0] &= masks[first_size];
    pair[1] &= masks[second_size];
    return in + 1 + first_size + second_size;
}

static inline uint64_t sum_add(uint64_t sum, uint64_t value)
{
    return (sum << 7 | sum >> 57) + value;
}

/* One wrong bit in a block spreads to many words, where a plain sum might cancel it. */
static uint64_t words_sum(const word *words, size_t count)
{
    uint64_t even = 0, odd = 0;
    for (; count >= 2; count -= 2, words += 2) {
        even = sum_add(even, words[0]);
        odd = sum_add(odd, words[1]);
    }
    return (count ? sum_add(even, words[0]) : even) + odd;
}

/* Returns the size, or 0 if that would pass `capacity` or the records are not whole. */
static size_t records_pack(uint8_t *packed, size_t capacity, const word *start, const word *end)
{
    uint16_t slots[1 << SLOT_BITS] = {0};
    uint64_t enter = 0;
    size_t count = record_words(*start);
    if (count == 0 || count > (size_t)(end - start))
        return 0;
    memcpy(packed, start, count * sizeof *start);
    uint8_t *out = packed + count * sizeof *start;
    const word *expected = start;
    for (const word *record = start + count; record < end; record += count) {
        uint64_t first_word = *record;
        count = record_words(first_word);
        if (count - 1 >= (size_t)(end - record) || out >= packed + capacity)
            return 0;
        const word *model = model_swap(slots, &enter, first_word, start, record);
        out = pair_pack(out, first_word ^ *expected, count > 1 ? record[1] ^ model[1] : 0);
        for (size_t i = 2; i < count && out < packed + capacity; i += 2)
            out = pair_pack(out, record[i] ^ model[i], i + 1 < count ? record[i + 1] ^ model[i + 1] : 0);
        expected = model + count;
    }
    memset(out, 0, PADDING + JOURNAL_ALIGNMENT);
    size_t size = journal_size_align(out + PADDING - packed);
    return size < capacity ? size : 0;
}

static bool records_unpack(const uint8_t *in, size_t size, word *start, const word *end)
{
    uint16_t slots[1 << SLOT_BITS] = {0};
    uint64_t enter = 0, pair[2];
    size_t count = size > PADDING ? record_words(*(const word *)in) : 0;
    if (count == 0 || count * sizeof *start > size)
        return false;
    const uint8_t *last_pair = in + size - PADDING;
    memcpy(start, in, count * sizeof *start);
    in += count * sizeof *start;
    const word *expected = start;
    for (word *record = start + count; record < end; record += count) {
        if (in > last_pair)
            return false;
        in = pair_unpack(in, pair);
        uint64_t first_word = *record = pair[0] ^ *expected;
        count = record_words(first_word);
        if (count - 1 >= (size_t)(end - record))
            return false;
        const word *model = model_swap(slots, &enter, first_word, start, record);
        if (count > 1)
            record[1] = pair[1] ^ model[1];
        for (size_t i = 2; i < count; i += 2) {
            if (in > last_pair)
                return false;
            in = pair_unpack(in, pair);
            record[i] = pair[0] ^ model[i];
            if (i + 1 < count)
                record[i + 1] = pair[1] ^ model[i + 1];
        }
        expected = model + count;
    }
    return true;
}

struct journal_block_header block_header_plain(const void *records, size_t record_bytes)
{
    return (struct journal_block_header){record_bytes, record_bytes, words_sum(records, record_bytes / sizeof(word))};
}

size_t block_pack(struct journal_block_header *block, const void *records, size_t record_bytes)
{
    const word *start = records, *end = start + record_bytes / sizeof *start;
    size_t size = start < end ? records_pack((uint8_t *)(block + 1), record_bytes, start, end) : 0;
    *block = block_header_plain(records, record_bytes);
    if (size)
        block->size = size;
    else
        memcpy(block + 1, records, record_bytes);
    return sizeof *block + block->size;
}

bool block_unpack(const struct journal_block_header *block, void *records)
{
    word *start = records;
    size_t count = block->record_bytes / sizeof *start;
    if (block->size == block->record_bytes)
        memcpy(records, block + 1, block->size);
    else if (block->size > block->record_bytes ||
             !records_unpack((const uint8_t *)(block + 1), block->size, start, start + count))
        return false;
    return words_sum(start, count) == block->sum;
}
