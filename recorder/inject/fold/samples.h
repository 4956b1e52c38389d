/* The fold of a file of samples, which has no calls or scopes. Its gaps need not agree with those of the events. */
#pragma once

#include "recorder/format/samples.h"
#include "recorder/inject/fold/table.h"

enum { SLEEPS_MAX = 16 };

/* All zeros at first. */
struct sample_fold {
    struct fold_table sums, blocks;
    uint64_t first_time; /* of the records in the sums */
    uint64_t off_cpu_time;
    uint64_t edge_time; /* of the next stretch or gap */
    /* The stalls with a sleep that await the kernel's delay: those that were folded, and those that were written. */
    struct {
        struct journal_duration stall;
        uint64_t event_tag;
    } sleeps[SLEEPS_MAX];
    unsigned sleep_count;
    double written_sleep_ns[2];
};

struct fold;

static inline bool kind_is_of_samples(uint8_t kind)
{
    return kind >= JOURNAL_SAMPLE && kind <= JOURNAL_SAMPLE_LAST;
}

void samples_fold(struct fold *fold, const char *at, const char *end);
void samples_end_gap(struct fold *fold);
