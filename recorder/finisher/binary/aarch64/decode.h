/* What the files for aarch64 share. The instructions that matter have few forms, so no disassembler is needed. */
#pragma once

#include "recorder/finisher/binary/machine.h"

enum { INSTRUCTION_SIZE = 4 };

/* Beyond the image it is 0, which is no instruction. */
static inline uint32_t word_read(const struct image *image, uint64_t address)
{
    uint32_t word = 0;
    image_read(image, address, &word, sizeof word);
    return word;
}

static inline uint32_t word_field(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & ((1U << count) - 1);
}

static inline int64_t word_signed_field(uint32_t word, unsigned first, unsigned count)
{
    int64_t sign = INT64_C(1) << (count - 1);
    return (word_field(word, first, count) ^ sign) - sign;
}

/* The result of adr or adrp. */
static inline uint64_t word_relative_address(uint32_t word, uint64_t address)
{
    enum { ADRP_UNIT = 1 << 12 };
    int64_t distance = word_signed_field(word, 5, 19) * 4 + word_field(word, 29, 2);
    return word_field(word, 31, 1) ? (address / ADRP_UNIT + distance) * ADRP_UNIT : address + distance;
}

void aarch64_read_jump_table(struct machine *machine, GArray *instructions, guint jump, GArray *targets);
