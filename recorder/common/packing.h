/* Packs records into a block, and back. Nothing is allocated, so the injected library can use it anywhere. */
#pragma once

#include "recorder/format/journal.h"

/* The room that block_pack needs. */
static inline size_t block_size_max(size_t record_bytes)
{
    return sizeof(struct journal_block_header) + record_bytes + 64;
}

/* The records may take at most JOURNAL_BLOCK_MAX. Returns the block's size, with its header. */
size_t block_pack(struct journal_block_header *block, const void *records, size_t record_bytes);
/* The header of a block that has the records as they are. */
struct journal_block_header block_header_plain(const void *records, size_t record_bytes);
/* Writes the block's `record_bytes`, which must be a multiple of JOURNAL_ALIGNMENT. Returns false if it is damaged. */
bool block_unpack(const struct journal_block_header *block, void *records);
