/*
 * A program repeats itself, so most words equal their model, which is the word a certain distance before them. Only
 * the others are kept. See "Blocks" in docs/internals/journal-format.md.
 */
#include "recorder/common/packing.h"

#include <string.h>

typedef uint64_t __attribute__((may_alias)) word;

/* A token is a byte with the number of equal words and the size of the difference that follows them, and that. */
enum { SLOT_BITS = 11, RUN_MAX = 31, TOKEN_MAX = 1 + sizeof(word) };

/*
 * After a word that differed: if it looks like the head of a record, the last such word that differed too becomes its
 * model. `slots` has their places. One that is cut to 16 bits is an earlier place still.
 */
static inline const word *model_choose(uint16_t *slots, const word *start, const word *present, const word *model)
{
    if ((uint32_t)*present - (1 << 16) >= 63 << 16)
        return model;
    uint16_t *slot = &slots[*present * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
    const word *earlier = start + *slot;
    *slot = present - start;
    return *earlier == *present ? earlier : model;
}

/* The first of the next words that differs from its model, or the last that one token can reach. */
static inline size_t run_measure(const word *present, const word *model, size_t left)
{
    size_t run = 0;
    if (__builtin_expect(left <= RUN_MAX, 0)) {
        while (run + 1 < left && present[run] == model[run])
            run++;
        return run;
    }
#pragma GCC unroll 31
    for (; run < RUN_MAX; run++)
        if (present[run] != model[run])
            break;
    return run;
}

static inline uint8_t *token_put(uint8_t *out, size_t run, uint64_t difference, size_t size)
{
    *out = run << 3 | (size - 1);
    memcpy(out + 1, &difference, sizeof difference);
    return out + 1 + size;
}

/* Returns the size, or 0 if that would not be less than the words'. */
static size_t words_pack(uint8_t *packed, const word *start, const word *end)
{
    uint16_t slots[1 << SLOT_BITS] = {0};
    size_t capacity = (end - start) * sizeof *start;
    uint8_t *out = mempcpy(packed, start, sizeof *start);
    for (const word *present = start + 1, *model = start; present < end && out < packed + capacity;
         present++, model++) {
        size_t run = run_measure(present, model, end - present);
        present += run;
        model += run;
        uint64_t difference = *present ^ *model;
        /* Those of counts and of times have fixed sizes, which the processor can predict and need not wait for. */
        if (difference < 1 << 8)
            out = token_put(out, run, difference, 1);
        else if (difference < 1 << 24)
            out = token_put(out, run, difference, 3);
        else
            out = token_put(out, run, difference, (71 - __builtin_clzll(difference)) / 8);
        model = model_choose(slots, start, present, model);
    }
    /* So the last difference too can be read as a whole word. */
    memset(out, 0, 2 * sizeof *start);
    size_t size = journal_size_align(out + sizeof *start - packed);
    return size < capacity ? size : 0;
}

static bool words_unpack(const uint8_t *in, size_t size, word *start, const word *end)
{
    uint16_t slots[1 << SLOT_BITS] = {0};
    const uint8_t *in_end = in + size;
    if (size < sizeof *start)
        return false;
    memcpy(start, in, sizeof *start);
    in += sizeof *start;
    const word *model = start;
    for (word *present = start + 1; present < end; present++, model++) {
        if (in_end - in < TOKEN_MAX || *in >> 3 >= end - present)
            return false;
        unsigned last_byte = *in & 7;
        for (unsigned run = *in >> 3; run > 0; run--)
            *present++ = *model++;
        uint64_t difference;
        memcpy(&difference, in + 1, sizeof difference);
        *present = *model ^ (difference & UINT64_MAX >> (56 - 8 * last_byte));
        in += last_byte + 2;
        model = model_choose(slots, start, present, model);
    }
    return true;
}

static uint64_t checksum_find(const word *words, size_t size)
{
    uint64_t sum = size;
    for (size_t i = 0; i < size / sizeof *words; i++)
        sum = (sum << 7 | sum >> 57) + words[i];
    return sum;
}

struct journal_block_header block_header_plain(const void *records, size_t record_bytes)
{
    return (struct journal_block_header){record_bytes, record_bytes, checksum_find(records, record_bytes)};
}

size_t block_pack(struct journal_block_header *block, const void *records, size_t record_bytes)
{
    const word *start = records, *end = start + record_bytes / sizeof *start;
    size_t size = start < end ? words_pack((uint8_t *)(block + 1), start, end) : 0;
    if (size)
        *block = (struct journal_block_header){size, record_bytes, checksum_find((const word *)(block + 1), size)};
    else
        *block = block_header_plain(memcpy(block + 1, records, record_bytes), record_bytes);
    return sizeof *block + block->size;
}

bool block_unpack(const struct journal_block_header *block, void *records)
{
    if (block->size > block->record_bytes || checksum_find((const word *)(block + 1), block->size) != block->sum)
        return false;
    word *start = records;
    if (block->size < block->record_bytes)
        return words_unpack((const uint8_t *)(block + 1), block->size, start,
                            start + block->record_bytes / sizeof *start);
    memcpy(records, block + 1, block->size);
    return true;
}
