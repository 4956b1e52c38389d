/*
 * Buffers in the node's memory, for a file system that has no shared mappings. recorder/format/node_buffers.h has the
 * files. Functions return 0 or an errno, and must run on the recorder's own stack unless they say otherwise.
 */
#pragma once

#include "recorder/inject/core/buffer.h"

/* Maps a buffer whose name and size are set, and whose journal file exists. The process file's must be the first. */
int node_buffer_map(struct journal_buffer *buffer);
/* Makes a buffer that has its header one of those that are saved. Trouble shows when it is next written. */
void node_buffer_admit(struct journal_buffer *buffer);
/* Counts `size` more bytes as moved, in the journal file too. */
int node_buffer_note_moved(struct journal_buffer *buffer, size_t size);
/* Saves and deletes a buffer that is about to be unmapped. Returns whether all are saved. Any stack will do. */
bool node_buffer_release(struct journal_buffer *buffer);

bool node_buffers_are_in_use(void);
/* Brings the process file up to date, so that it tells who the process is, whatever becomes of the node. */
int node_buffers_save_process(void);
/* At the exit: saves all, and leaves nothing on the node. Any stack will do. */
void node_buffers_end(void);
/* The child of a fork must call this before it closes a buffer. */
void node_buffers_leave_to_parent(void);
