/* A thread's waits for a core, its CPU time and the CPUs that it might use, from its file of samples. */
#pragma once

#include "recorder/finisher/convert/thread.h"
#include "recorder/format/samples.h"

struct scheduling {
    uint64_t waiting_ns;     /* not yet written */
    uint64_t stalled_ns;     /* in all */
    double waiting_parts[2]; /* of the stalls with a sleep up to the next delay record: in calls, and between them */
    bool knows_part;
    struct journal_cpus cpus, longest_cpus; /* all zeros before the first */
    uint64_t first_tick, last_tick, longest_ticks;
};

/* Takes a JOURNAL_STALL, a sum of them or JOURNAL_CPUS, which is the next record of `rest`. */
void scheduling_take(struct scheduling *scheduling, const struct journal_head *head, struct record_stream rest);
/* Ahead of a sample or an event at `time`. */
void scheduling_write_wait(struct scheduling *scheduling, struct thread *thread, uint64_t time);
void scheduling_write_totals(struct scheduling *scheduling, struct thread *thread);
