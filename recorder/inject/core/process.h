/* The process file: identity, clock anchors and definitions. Nothing here is on the hot path. */
#pragma once

#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/file.h"

extern atomic_bool process_recording;
extern enum journal_clock process_clock;

bool process_has_folder(void);
/* Creates the file, unless that is done. Returns false if the process does not run under tracerec, or after a warning.
 */
bool process_start(void);
/* `error` is an errno or JOURNAL_STOP_AT_MAX_SIZE. */
void process_stop(const char *failed_action, int error);

/*
 * Appends a record: `size` bytes that start with a head, whose size is filled in, and `tail` unless that is NULL.
 * Returns its number among the records of its kind, or 0 if the recording has stopped.
 */
uint32_t process_append(void *record, size_t size, const char *tail);
void process_anchor_clock(void);
void process_announce_world(void);
void process_define_world(uint32_t rank, uint32_t size);
uint32_t process_define_group(const int *world_ranks, int count);

/* The path of a thread's file. Returns false if it does not fit. */
bool process_name_file(char *path, size_t size, uint32_t thread_number, const char *suffix);
/* Creates the calling thread's file, to be announced once its header is in place. Returns 0 or an errno. */
int process_create_thread_file(struct file *file, uint32_t *number);
