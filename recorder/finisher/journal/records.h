/* Reading a journal's records. Every record that comes out is whole, and as large as its kind demands. */
#pragma once

#include "recorder/format/journal.h"

#include <glib.h>
#include <stdbool.h>

/*
 * A position in a file's records. A copy reads on by itself.
 *
 * A process file's records last as long as its contents. Those of other files last until record_stream_release has
 * passed them, which for a thread is soon after its outermost call has been left. Whatever is kept must be copied.
 */
struct record_stream {
    const char *cursor;
    const char *end;
    const char *buffer; /* the second part of a process file, until it is reached */
    const char *buffer_end;
    struct record_file *file; /* NULL for a process file */
    uint64_t position;        /* the bytes of records before the next block, and where that is in the file */
    uint64_t offset;
    uint32_t version;
    bool is_scan;
    bool has_advanced; /* to another block, since the last release */
    bool damaged;      /* the stream ended at something that is not a record */
};

/* Takes over a process file's contents, and gives them as a plain file's. They end before any damaged block. */
GBytes *process_file_unpack(char *data, size_t size);
/* The stream points into `contents`, which must be aligned. */
bool record_stream_open_process(struct record_stream *stream, GBytes *contents, GError **error);

/*
 * Opens a thread's file of events or samples. Returns NULL, with an empty stream, if it is missing or is no journal.
 * If a file is there and cannot be read, now or later, the process says so and exits.
 */
struct record_file *record_file_open(const char *path, struct record_stream *stream, GError **error);
/* `file` may be NULL. */
void record_file_close(struct record_file *file);
/* What its records take on the disk. */
uint64_t record_file_bytes(const struct record_file *file);

/* For the functions below. */
bool record_file_advance(struct record_stream *stream);
void record_file_release(struct record_stream *stream);
/* Checks the start of a file of `size` bytes, and raises its `length` to `moved`. */
bool journal_header_check(struct journal_thread_header *header, uint64_t size, const char *magic, GError **error);

/* Frees records that lie well behind the stream. Any copy that is still in use must be ahead of it. */
static inline void record_stream_release(struct record_stream *stream)
{
    if (G_UNLIKELY(stream->has_advanced))
        record_file_release(stream);
}

/* A copy for reading far ahead, whose records last only until the next is read. A file has one scan at a time. */
static inline struct record_stream record_stream_scan(struct record_stream stream)
{
    stream.is_scan = true;
    return stream;
}

/* The least size of each kind; 0 for a kind of a later release. */
extern const uint16_t record_sizes[UINT8_MAX + 1];

static inline size_t record_size(const struct journal_head *head)
{
    return (size_t)head->words * JOURNAL_ALIGNMENT;
}

/* The caller frees it. */
static inline void *record_copy(const struct journal_head *head)
{
    return g_memdup2(head, record_size(head));
}

/* The bytes of a process file's records that have not been taken. */
static inline size_t record_stream_size(const struct record_stream *stream)
{
    return (stream->end - stream->cursor) + (stream->buffer_end - stream->buffer);
}

/* Returns the next record without taking it, or NULL at the end. */
static inline const struct journal_head *record_peek(struct record_stream *stream)
{
    if (G_UNLIKELY(stream->cursor == stream->end) && !(stream->file && record_file_advance(stream))) {
        if (stream->buffer == stream->buffer_end)
            return NULL;
        stream->cursor = stream->buffer;
        stream->end = stream->buffer = stream->buffer_end;
    }
    const struct journal_head *head = (const struct journal_head *)stream->cursor;
    size_t size = record_size(head);
    if (G_UNLIKELY(size == 0 || size < record_sizes[head->kind] || size > (size_t)(stream->end - stream->cursor))) {
        stream->damaged = true;
        return NULL;
    }
    return head;
}

/* Takes the record that record_peek has just returned. */
static inline void record_take(struct record_stream *stream, const struct journal_head *head)
{
    stream->cursor += record_size(head);
}

static inline const struct journal_head *record_next(struct record_stream *stream)
{
    const struct journal_head *head = record_peek(stream);
    if (head)
        stream->cursor += record_size(head);
    return head;
}

/* Ends the stream at a record that makes no sense. */
static inline void record_stream_reject(struct record_stream *stream)
{
    *stream = (struct record_stream){.damaged = true};
}

/* The text at the end of a record, or NULL if it is not terminated. */
const char *record_text(const struct journal_head *head, const char *text);
