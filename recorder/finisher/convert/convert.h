/* Converts the thread files of one rank into OTF2 event files. Ranks can be converted in parallel. */
#pragma once

#include "recorder/finisher/clocks/sync_points.h"
#include "recorder/finisher/convert/options.h"
#include "recorder/finisher/convert/sites.h"
#include "recorder/finisher/definitions/comms.h"

enum { ADAPTERS_MAX = 10 };

/* What all ranks share. */
struct conversion {
    OTF2_Archive *archive;
    struct definitions *definitions;
    struct comms *comms;
    struct sync_points *sync_points; /* NULL if there is one host */
    const struct archive_options *options;
    bool enter_leave;
    void *adapter_states[ADAPTERS_MAX];
};

struct rank {
    uint32_t number;
    const struct process *process; /* NULL if it left no journal */
    GArray *sites;                 /* empty if it is not converted here */
    GArray *frame_depths;          /* uint32_t by frame number: the depth of the path up to and including that frame */
    GPtrArray *omissions;          /* sentences for the archive, on what the finisher has had to leave out */

    /* Results. */
    GArray *event_counts; /* uint64_t for each location, the main thread's first */
    uint64_t end_time;
    uint64_t losses[LOSS_KINDS];
    bool damaged;
    bool has_gaps;
};

static inline OTF2_LocationRef rank_location(const struct rank *rank, uint32_t thread)
{
    return (uint64_t)thread << 32 | rank->number;
}

void rank_convert(struct rank *rank, const struct conversion *conversion);
