/*
 * Reads a process's files of samples ahead, for what must be named with the sites. A file of version 1 numbers its own
 * modules and frames, which are added to the process's.
 */
#pragma once

#include "recorder/finisher/adapters/samples/objects.h"

/* A stop code of the finisher's own. */
enum { SAMPLES_DAMAGED = INT32_MIN };

/* What a file of samples holds. It is one of the process's additions. */
struct sample_index {
    struct journal_head head;
    uint32_t thread_number;
    uint64_t period_ns;
    int32_t stop_code; /* 0 unless the samples end early */
    uint32_t data_count;
    struct data_sample *data; /* for each sample that has registers, in their order; it lies after `sites` */
    bool has_own_frames;
    uint32_t frame_count;
    uint32_t sites[]; /* by those frames: the process's site that ends there, or 0 */
};

void samples_import(struct process *process);
/* The next of the process's indexes from `*position` on, or NULL. */
const struct sample_index *sample_index_next(const struct process *process, guint *position);
/* The process's site for the one in a sample's record, or 0. */
uint32_t sample_index_site(const struct sample_index *index, uint32_t number);
/* Returns NULL if the thread has no such file. */
struct record_file *samples_open(const struct process *process, uint32_t thread_number, struct record_stream *stream);
/* The next record of a sample or of time off the CPU, which is not taken; NULL at the end. */
const struct journal_moment *samples_peek(struct record_stream *stream);

static inline bool sample_has_registers(const struct journal_head *head)
{
    return head->kind == JOURNAL_SAMPLE && record_size(head) >= sizeof(struct journal_data_sample);
}
