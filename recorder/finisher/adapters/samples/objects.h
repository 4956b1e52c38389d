/* Gives the samples of one process their accesses and data objects, while its files of samples are imported. */
#pragma once

#include "recorder/finisher/binary/access.h"
#include "recorder/finisher/journal/process.h"
#include "recorder/format/threads.h"

struct data_sample {
    uint64_t time;
    struct access access;
    const char *object; /* interned; NULL if it is not known */
    uint64_t offset;
    uint32_t site; /* the process's site for the instruction of the access, or 0 */
};

struct data_objects *data_objects_new(const struct process *process);
/* Appends a struct data_sample to `samples`, which has the thread's. `innermost` is the sample's frame, or NULL. */
void data_objects_add_sample(struct data_objects *objects, GArray *samples, const struct journal_data_sample *record,
                             const struct journal_frame *innermost);
/* The records have the process's numbers for modules and frames. A span without a module ends those before it. */
void data_objects_add_span(struct data_objects *objects, struct journal_module_span span);
void data_objects_add_block(struct data_objects *objects, struct journal_block block);
/* After a thread's file. Its samples must stay in place until data_objects_finish. */
void data_objects_end_thread(struct data_objects *objects, struct data_sample *samples, size_t count);
/* Reads the releases, names the samples' heap blocks and stacks, and frees `objects`. */
void data_objects_finish(struct data_objects *objects, struct record_stream *releases);
