/* The stages in their order, from an archive to a cube and its findings. */
#pragma once

#include "analyzer/clocks/clocks.h"
#include "analyzer/findings/diagnosis/diagnosis.h"
#include "analyzer/findings/post_mortem/post_mortem.h"
#include "analyzer/match/match.h"
#include "analyzer/replay/estimates.h"
#include "analyzer/timeline/activity.h"

struct analysis_options {
    const struct network *network; /* NULL for a single worker. */
    unsigned threads;
    bool keep_clocks;
    int slices;                    /* Or SLICES_BY_ITERATIONS. */
    const char *region;            /* The only one that counts, or NULL. */
    struct stretch during;         /* The only time that counts, unless it is empty. */
    const struct stretch *windows; /* Where the user wants the timeline in detail. */
    size_t window_count;
    const char *const *changes; /* Those of the run to predict, which change_parse accepts; or NULL. */
    patan_time shortest_run;    /* A shorter one gets no findings. */
    void (*progress)(const char *stage, uint32_t done, uint32_t total); /* Optional; called from any thread. */
};

/* What the trace of a predicted run was made from. */
struct what_if {
    const char *const *changes; /* NULL for a recorded run. */
    patan_time recorded_duration;
    struct prediction prediction;
};

struct analysis {
    const struct catalog *catalog;
    char *anchor;
    const char *region;    /* As in the options. */
    struct stretch during; /* Likewise. */
    struct what_if what_if;
    struct exchange *exchange;
    struct trace *trace;
    struct message_counts messages;
    struct cube cube;
    struct estimates estimates;
    struct post_mortem post_mortem;
    struct clock_report clocks;
    struct blame blame;
    statistic_array statistics;
    struct data_space data_space;
    struct file_uses files;
    struct memory_use memory;
    struct diagnosis diagnosis;
    struct activity activity;
    GPtrArray *warnings;
};

/* Only the leader's is complete. Adds the trace's counters to the catalog. Fails on all workers or on none. Free the
 * analysis even if this fails. */
bool analysis_run(struct analysis *analysis, const char *input, struct catalog *catalog,
                  const struct analysis_options *options, GError **error);
void analysis_free(struct analysis *analysis);
