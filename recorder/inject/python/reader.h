/* Reads the interpreter's memory. A signal may find its pointers stale, or not yet set. */
#pragma once

#include "recorder/inject/unwind/cursor.h"

#include <string.h>

enum { READER_PAGES = 256, READER_PROBES_MAX = 4 };

/* It lives for one walk of the frames. NULL stands for a reader that trusts every address. */
struct reader {
    bool failed;
    uintptr_t readable_pages[READER_PAGES];
};

static inline bool reader_reaches(struct reader *reader, uintptr_t address, size_t size)
{
    if (!reader)
        return true;
    reader->failed |= address < PAGE_BYTES || address + size < address;
    for (uintptr_t page = address / PAGE_BYTES; !reader->failed && page <= (address + size - 1) / PAGE_BYTES; page++) {
        /* Two pages that a recursion uses in turn must not displace each other. */
        uintptr_t *known = &reader->readable_pages[page % READER_PAGES];
        for (unsigned i = 1; i < READER_PROBES_MAX && *known && *known != page; i++)
            known = &reader->readable_pages[(page + i) % READER_PAGES];
        reader->failed = *known != page && !address_is_readable(page * PAGE_BYTES);
        *known = page;
    }
    return !reader->failed;
}

/* An unsigned number of up to 8 bytes. After a failure, everything reads as zero. */
static inline uintptr_t reader_take(struct reader *reader, uintptr_t address, size_t size)
{
    uintptr_t value = 0;
    if (reader_reaches(reader, address, size))
        memcpy(&value, (const void *)address, size);
    return value;
}

static inline uintptr_t reader_take_word(struct reader *reader, uintptr_t address)
{
    return reader_take(reader, address, sizeof(uintptr_t));
}

static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}
