/*
 * A file of OTF2 records, read through a small buffer. It consists of chunks of one size, the last of which is shorter.
 * A chunk is a header and whole records; a record is a type, a length and fields.
 */
#pragma once

#include "analyzer/read/otf2/fields.h"
#include "analyzer/support/array.h"

/* The types that all files share. They have no length. */
enum { RECORD_END_OF_CHUNK, RECORD_END_OF_BUFFER, RECORD_END_OF_FILE, RECORD_CHUNK_HEADER, RECORD_FIRST_TYPE = 5 };

enum { LITTLE_ENDIAN_MARK = 0x42, BIG_ENDIAN_MARK = 0x23 };

/* A time stamp, and the longest record whose length fits a byte. */
enum { RECORD_LOOKAHEAD = 9 + 2 + UINT8_MAX };

enum file_status { FILE_UNFINISHED, FILE_COMPLETE, FILE_DAMAGED };

struct record_file {
    const uint8_t *next, *end; /* What is left of the buffer, which ends with its chunk at the latest. Zeros follow. */
    ARRAY(uint8_t) buffer;
    int descriptor;
    uint64_t size, chunk_size;
    uint64_t buffer_end, chunk_end; /* Offsets in the file. */
    uint64_t last_event;            /* The number of events up to the end of this chunk, as its header has it. */
};

/* Sets errno if it fails, and then needs no closing. A file that does not start as it should fails at its first record.
 */
bool record_file_open(struct record_file *file, const char *path, uint64_t chunk_size);
void record_file_close(struct record_file *file);

/* Moves the buffer up to `next`, and makes it hold `wanted` bytes if the chunk has them. */
void record_file_slide(struct record_file *file, uint64_t wanted);

/* Comes before each record. */
static inline void record_file_look_ahead(struct record_file *file)
{
    if (G_UNLIKELY(file->end - file->next < RECORD_LOOKAHEAD))
        record_file_slide(file, RECORD_LOOKAHEAD);
}

/* Passes a record whose type is below RECORD_FIRST_TYPE. */
enum file_status record_file_pass_mark(struct record_file *file);

struct fields record_file_take_long(struct record_file *file);

/*
 * The next record's fields, which last until the next call. Some events are bare: they have a single number, whose size
 * serves as their length.
 */
static inline struct fields record_file_take(struct record_file *file, bool is_bare)
{
    const uint8_t *record = file->next;
    ptrdiff_t length = record[1];
    if (G_UNLIKELY(length == SIZE_ESCAPE)) {
        if (!is_bare)
            return record_file_take_long(file);
        length = 0;
    }
    if (G_UNLIKELY(2 + length > file->end - record))
        return (struct fields){record, record, true};
    file->next = record + 2 + length;
    return (struct fields){record + 2 - is_bare, file->next, false};
}

typedef void definition_reader(uint8_t type, struct fields *fields, void *context);

/* Hands every record of a file of definitions to `read`. Returns whether the file was whole. */
bool record_file_read_definitions(struct record_file *file, definition_reader *read, void *context);
