/* A location's computation, from one event to the next. */
#pragma once

#include "analyzer/model/trace.h"

struct gap {
    uint32_t first, end; /* Positions. */
    uint32_t first_sample, end_sample, first_off, end_off;
    uint32_t node;
    patan_time on_cpu;
};

/* The gap that begins at a position, where so many of the location's samples and stays off the CPU are earlier. */
static inline struct gap gap_measure(const struct location *location, uint32_t first, uint32_t samples, uint32_t offs)
{
    const struct entry *entries = location->timeline.entries.items;
    uint32_t last = location->timeline.entries.count - 1;
    struct gap gap = {first, first + 1, samples, samples, offs, offs, entries[first].node, 0};
    for (; gap.end < last && entries[gap.end].kind >= ENTRY_MARK; gap.end++) {
        if (gap.end_sample < location->samples.count && location->samples.items[gap.end_sample].position == gap.end) {
            gap.end_sample++;
        } else if (gap.end_off < location->off_cpu.count && location->off_cpu.items[gap.end_off] == gap.end &&
                   gap.end + 1 < last) {
            gap.end_off++;
            gap.on_cpu -= entries[gap.end + 1].time - entries[gap.end].time;
            gap.end++;
        } else if (entries[gap.end].kind != ENTRY_MARK || entries[gap.end].node != gap.node) {
            break;
        }
    }
    gap.on_cpu += entries[gap.end].time - entries[first].time;
    return gap;
}

/* Takes each sample's call path out of the timeline, and drops the samples that turn out not to lie in computation. */
void gaps_extract_samples(const struct trace *trace, struct location *location);

/* Likewise for the stays off the CPU. Returns the node of the function that slept in each, or NONE. */
uint32_t *gaps_extract_sleepers(const struct trace *trace, struct location *location);

/* Whether a node's time is divided among samples. */
bool gaps_are_sampled_at(const struct trace *trace, const struct location *location, uint32_t node);

/*
 * Tells the nodes that events prove from those that only samples suggest, and those that nothing uses. The first
 * `count` nodes say whether the timeline visited them before the pools were added.
 */
void gaps_grade_nodes(struct location *location, const bool *is_visited, size_t count);

void pauses_blank(struct location *location);
