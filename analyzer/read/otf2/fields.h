/* The fields of one record. Reading past its end gives zeros and marks it as damaged, so one check at the end will do.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* So many bytes after a record must be readable, which lets a number of any size be taken with one load. */
enum { FIELDS_PADDING = 16 };

/* In place of a size: the number has all bits set, or a record's length follows in eight bytes. */
enum { SIZE_ESCAPE = 0xff };

struct fields {
    const uint8_t *next, *end;
    bool is_damaged;
};

/* Later versions of OTF2 add fields at the end of a record. */
static inline bool fields_remain(const struct fields *fields)
{
    return fields->next < fields->end;
}

static inline uint64_t fields_fail(struct fields *fields)
{
    fields->is_damaged = true;
    fields->next = fields->end;
    return 0;
}

static inline uint64_t little_endian(const uint8_t *bytes, size_t size)
{
    static const uint64_t masks[] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff, UINT64_MAX};
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return GUINT64_FROM_LE(value) & masks[size];
}

static inline uint64_t fields_fixed(struct fields *fields, size_t size)
{
    if (G_UNLIKELY((size_t)(fields->end - fields->next) < size))
        return fields_fail(fields);
    fields->next += size;
    return little_endian(fields->next - size, size);
}

/* A number whose type has `width` bytes. From four on, it is stored as a size and only that many bytes. */
static inline uint64_t fields_number(struct fields *fields, size_t width)
{
    if (width < sizeof(uint32_t))
        return fields_fixed(fields, width);
    size_t size = *fields->next;
    if (G_LIKELY(size <= width && size < (size_t)(fields->end - fields->next))) {
        fields->next += 1 + size;
        return little_endian(fields->next - size, size);
    }
    if (size != SIZE_ESCAPE || !fields_remain(fields))
        return fields_fail(fields);
    fields->next++;
    return width == sizeof(uint32_t) ? UINT32_MAX : UINT64_MAX;
}

static inline uint8_t fields_u8(struct fields *fields)
{
    return fields_number(fields, sizeof(uint8_t));
}

static inline uint32_t fields_u32(struct fields *fields)
{
    return fields_number(fields, sizeof(uint32_t));
}

static inline uint64_t fields_u64(struct fields *fields)
{
    return fields_number(fields, sizeof(uint64_t));
}

/* The length of a list. Each item takes a byte at least, so an absurd count is damage before it costs anything. */
static inline uint64_t fields_count(struct fields *fields, size_t width)
{
    uint64_t count = fields_number(fields, width);
    return count <= (uint64_t)(fields->end - fields->next) ? count : fields_fail(fields);
}

/* Lasts as long as the record. */
static inline const char *fields_string(struct fields *fields)
{
    const uint8_t *start = fields->next, *nul = memchr(start, 0, fields->end - start);
    if (!nul) {
        fields_fail(fields);
        return "";
    }
    fields->next = nul + 1;
    return (const char *)start;
}
