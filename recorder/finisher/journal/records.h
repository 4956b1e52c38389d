/* Reading a journal's records. Every record that comes out is whole, and as large as its kind demands. */
#pragma once

#include "recorder/format/journal.h"

#include <glib.h>
#include <stdbool.h>

/* A position in a file's records. A copy reads on by itself. */
struct record_stream {
    const char *cursor;
    const char *end;
    const char *buffer; /* the second stretch of the file, until it is reached */
    const char *buffer_end;
    uint32_t version;
    bool damaged; /* the stream ended at something that is not a record */
};

/* The stream points into `contents`, which must be aligned. */
bool record_stream_open_process(struct record_stream *stream, GBytes *contents, GError **error);
bool record_stream_open_thread(struct record_stream *stream, GBytes *contents, GError **error);

/* Maps a file, without keeping it open. */
GBytes *journal_file_map(const char *path, GError **error);

/* The least size of each kind; 0 for a kind of a later release. */
extern const uint16_t record_sizes[UINT8_MAX + 1];

static inline size_t record_size(const struct journal_head *head)
{
    return (size_t)head->words * JOURNAL_ALIGNMENT;
}

/* The bytes of the records that have not been taken. */
static inline size_t record_stream_size(const struct record_stream *stream)
{
    return (stream->end - stream->cursor) + (stream->buffer_end - stream->buffer);
}

/* Returns the next record without taking it, or NULL at the end. */
static inline const struct journal_head *record_peek(struct record_stream *stream)
{
    if (stream->cursor == stream->end) {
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

/* Takes the record that record_peek has just returned. The processor does not fetch ahead into the next page. */
static inline void record_take(struct record_stream *stream, const struct journal_head *head)
{
    enum { PREFETCH_DISTANCE = 1024 };
    stream->cursor += record_size(head);
    __builtin_prefetch(stream->cursor + PREFETCH_DISTANCE);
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
