/* A location's computation, from one event to the next. */
#pragma once

#include "analyzer/model/trace.h"

struct burst {
    uint32_t first, end; /* Positions. */
    uint32_t first_sample, end_sample, first_off, end_off;
    uint32_t node;
    patan_time on_cpu;
    uint32_t sample_count; /* For how many its samples stand. */
};

/* The burst that begins at a position, where so many of the location's samples and stays off the CPU are earlier. */
static inline struct burst burst_measure(const struct location *location, uint32_t first, uint32_t samples,
                                         uint32_t offs)
{
    const struct entry *entries = location->timeline.entries.items;
    uint32_t last = location->timeline.entries.count - 1;
    struct burst burst = {first, first + 1, samples, samples, offs, offs, entries[first].node, 0, 0};
    for (; burst.end < last && entries[burst.end].kind >= ENTRY_MARK; burst.end++) {
        if (burst.end_sample < location->samples.count &&
            location->samples.items[burst.end_sample].position == burst.end) {
            burst.sample_count += location->samples.items[burst.end_sample++].count;
        } else if (burst.end_off < location->off_cpu.count && location->off_cpu.items[burst.end_off] == burst.end &&
                   burst.end + 1 < last) {
            burst.end_off++;
            burst.on_cpu -= entries[burst.end + 1].time - entries[burst.end].time;
            burst.end++;
        } else if (entries[burst.end].kind != ENTRY_MARK || entries[burst.end].node != burst.node) {
            break;
        }
    }
    burst.on_cpu += entries[burst.end].time - entries[first].time;
    return burst;
}

/* Takes each sample's call path out of the timeline, and drops the samples that turn out not to lie in computation. */
void bursts_extract_samples(const struct trace *trace, struct location *location);

/* Likewise for the stays off the CPU. Returns the node of the function that slept in each, or NONE. */
uint32_t *bursts_extract_sleepers(const struct trace *trace, struct location *location);

/* Whether a node's time is divided among samples. */
bool bursts_are_sampled_at(const struct trace *trace, const struct location *location, uint32_t node);

/*
 * Tells the nodes that events prove from those that only samples suggest, and those that nothing uses. The first
 * `count` nodes say whether the timeline visited them before the pools were added.
 */
void bursts_grade_nodes(struct location *location, const bool *is_visited, size_t count);

void pauses_blank(struct location *location);
