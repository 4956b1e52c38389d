/* The process file: identity, clock anchors and definitions. Nothing here is on the hot path or changes errno. */
#pragma once

#include "recorder/inject/core/buffer.h"

extern atomic_bool process_recording;

size_t process_buffer_size(void);

/* Notes the time at which the program starts. The hook runs once the file is there, on the recorder's large stack. */
void process_load(void (*start_hook)(void));
/*
 * In a forked child, which must not touch its parent's file. The first adapter to start in the child may give it a
 * journal of its own.
 */
void process_leave_to_parent(void);
/* Creates the file, unless that is done. Returns false if the process does not run under tracerec, or after a warning.
 */
bool process_start(void);
/* `error` is an errno or JOURNAL_STOP_AT_MAX_SIZE. */
void process_stop(const char *failed_action, int error);
/* The same, when one of a thread's files cannot be opened. */
void process_stop_at_thread(int error);
void process_end(int status);

/*
 * Appends a record: `size` bytes that start with a head, whose size is filled in, and `tail` unless that is NULL.
 * Returns its number among the records of its kind, or 0 if the recording has stopped.
 */
uint32_t process_append(void *record, size_t size, const char *tail);
struct journal_anchor anchor_take(enum journal_clock clock);
uint32_t process_count_records(enum journal_kind kind);
void process_anchor_clock(void);
/* The same, unless the last anchor is recent for a run of this age. Only the first and the last give the rate. */
void process_renew_anchor(void);
void process_describe(enum journal_description_kind kind, const char *text);
void process_announce_world(void);
void process_define_world(uint32_t rank, uint32_t size);
uint32_t process_define_group(const int *world_ranks, int count);

/* Journals something that the trace lacks, which tracerec and patan then tell the user. It starts the process. */
void process_note_unseen(enum journal_unseen_kind kind, uint64_t amount, const char *text);
/* The same for a sentence. */
void process_say_unseen(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says it only the first time that this line is reached. */
#define PROCESS_SAY_UNSEEN_ONCE(...)                 \
    do {                                             \
        static atomic_flag said_ = ATOMIC_FLAG_INIT; \
        if (!atomic_flag_test_and_set(&said_))       \
            process_say_unseen(__VA_ARGS__);         \
    } while (0)
