/* Reads DWARF's encodings. Past the end, everything reads as zero and `failed` is set. */
#pragma once

#include <dwarf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytes {
    const uint8_t *cursor;
    const uint8_t *end;
    bool failed;
};

static inline bool bytes_remain(const struct bytes *bytes)
{
    return !bytes->failed && bytes->cursor < bytes->end;
}

/* Takes the next `size` bytes as a stretch of their own. */
static inline struct bytes bytes_split(struct bytes *bytes, uint64_t size)
{
    bytes->failed |= size > (uint64_t)(bytes->end - bytes->cursor);
    const uint8_t *start = bytes->cursor;
    bytes->cursor += bytes->failed ? 0 : size;
    return (struct bytes){start, bytes->cursor, bytes->failed};
}

static inline uint64_t bytes_unsigned(struct bytes *bytes, unsigned size)
{
    struct bytes field = bytes_split(bytes, size);
    uint64_t value = 0;
    while (field.end > field.cursor)
        value = value << 8 | *--field.end;
    return value;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return bits == 0 || bits >= 64 ? (int64_t)value : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline int64_t bytes_signed(struct bytes *bytes, unsigned size)
{
    return sign_extend(bytes_unsigned(bytes, size), 8 * size);
}

static inline uint64_t bytes_leb(struct bytes *bytes, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned bits = 0;
    do {
        byte = bytes_unsigned(bytes, 1);
        value |= (byte & 0x7f) << bits;
        bits += 7;
    } while (byte & 0x80 && bits < 64);
    return is_signed ? (uint64_t)sign_extend(value, bits) : value;
}

static inline uint64_t bytes_uleb(struct bytes *bytes)
{
    return bytes_leb(bytes, false);
}

static inline int64_t bytes_sleb(struct bytes *bytes)
{
    return (int64_t)bytes_leb(bytes, true);
}

/* `encoding` is a DW_EH_PE_*. An indirect pointer is not followed. */
static inline uintptr_t bytes_pointer(struct bytes *bytes, uint8_t encoding)
{
    enum { SIZE_MASK = 0x07, BASE_MASK = 0x70 };
    static const uint8_t sizes[SIZE_MASK + 1] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8};
    uintptr_t base = (encoding & BASE_MASK) == DW_EH_PE_pcrel ? (uintptr_t)bytes->cursor : 0;
    unsigned size = sizes[encoding & SIZE_MASK];
    bool is_signed = encoding & DW_EH_PE_signed;
    if (size == 0)
        return base + bytes_leb(bytes, is_signed);
    return base + (is_signed ? (uint64_t)bytes_signed(bytes, size) : bytes_unsigned(bytes, size));
}
