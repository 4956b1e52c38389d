/* What --data adds to a thread's file of samples. */
#pragma once

#include "recorder/format/samples.h"
#include "recorder/inject/core/buffer.h"
#include "recorder/inject/loader/modules.h"

#include <ucontext.h>

/* The modules whose place in memory a file has. All zeros is a file that has none. */
struct data_spans {
    unsigned module_generation;
    uint8_t bits[MODULES_MAX / 8];
};

/* Appends to a file of samples. Once that takes no more, it ends with the reason, and records go nowhere. */
static inline void samples_append(struct journal_buffer *file, void *record, size_t size)
{
    int error = buffer_append(file, record, size, NULL);
    if (error)
        buffer_stop(file, error);
}

static inline void samples_append_duration(struct journal_buffer *file, struct journal_duration duration, uint32_t tag)
{
    struct {
        struct journal_duration duration;
        uint64_t event_tag;
    } record = {duration, tag};
    samples_append(file, &record, sizeof record);
}

/* Before the program has threads. */
void data_load(void);
/* Journals where the calling thread's stack ends. */
void data_journal_stack(struct journal_buffer *file);
/* Fills in the sample's registers, and journals the modules into which they point. */
void data_take_registers(struct journal_data_sample *sample, const ucontext_t *context, struct data_spans *spans,
                         struct journal_buffer *file);
