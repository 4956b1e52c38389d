/* Tells the time in which a thread had no core from the time in which it slept, and notes the CPUs that it may use. */
#pragma once

#include "recorder/format/samples.h"
#include "recorder/inject/core/buffer.h"

struct scheduling {
    long sleep_count;
    bool has_slept;            /* in the present stretch */
    uint64_t asleep_ns;        /* off the CPU in stretches with a sleep, since the last reading of the kernel's delay */
    uint64_t accounted_ns;     /* how much of that delay the journal has */
    uint64_t delay_ns;         /* as just read; 0 if it was not */
    uint64_t read_at, cpus_at; /* by the monotonic clock */
    unsigned doublings;
    char path[64];
    struct journal_cpus cpus;
};

/* All must run on the recorder's own stack. */
void scheduling_open(struct scheduling *scheduling);
/* At the end of a stretch. It may take a while, so the clocks are read after it, for the next function. */
void scheduling_read(struct scheduling *scheduling);
void scheduling_journal(struct scheduling *scheduling, struct journal_buffer *file, uint64_t time, uint64_t off_ns,
                        bool was_computing, uint32_t event_tag);
