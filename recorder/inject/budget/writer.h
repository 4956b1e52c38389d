/*
 * Folds records, and appends the result to a journal file that has no buffer. Functions return 0, an errno or the code
 * of a stop, and must run on the recorder's own stack.
 */
#pragma once

#include "recorder/format/budget.h"
#include "recorder/inject/budget/stretches.h"
#include "recorder/inject/core/folder.h"
#include "recorder/inject/fold/fold.h"

/* The most bytes of records in one of its blocks. */
enum { WRITER_BLOCK_MAX = 128 * 1024 };

/* How far a file goes. */
struct extent {
    uint64_t size;
    uint64_t record_bytes;
};

struct folded_file {
    struct extent committed, written;
    uint64_t tail_start;
    uint64_t claimed; /* of the disk */
};

struct writer {
    struct journal_name name;
    struct folded_file file;
    uint64_t used_max; /* it fails with JOURNAL_STOP_AT_BUDGET rather than take the process's journals beyond this */
    struct fold *fold; /* NULL while records are only copied */
    struct stretches stretches;
    char *records; /* of the next block, followed by the room for packing them */
    size_t size, capacity;
};

/* Creates the file. The writer must not move, and must be closed even after an error. */
int writer_open(struct writer *writer, struct journal_name name, size_t block_size, uint64_t used_max);
/* Frees the memory, and leaves the file. */
void writer_close(struct writer *writer);
/* Deletes the file of a closed writer. */
void writer_delete(struct writer *writer);

/* Before the first record. */
int writer_open_fold(struct writer *writer);
int writer_fold(struct writer *writer, const void *records, size_t size);
/* Appends whole records as they are. Any fold must have been flushed, and is of no more use. */
int writer_copy(void *writer, const void *records, size_t size);
/* Makes all that was written part of the journal, at one moment. */
int writer_commit(struct writer *writer, uint64_t tail_start);
/* Forgets what was written since then. Nothing may be folded afterwards. */
void writer_roll_back(struct writer *writer);
