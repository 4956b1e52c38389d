/* How an archive's hosts are brought onto one clock: the ranks' ClockOffset definitions, and the span of the result. */
#pragma once

#include "recorder/finisher/convert/convert.h"
#include "recorder/finisher/journal/world.h"

struct alignment {
    struct skew *skews; /* by host */
    uint64_t start;     /* of all events, once they are corrected */
    uint64_t end;
    uint64_t start_realtime_ns;
};

/* `sync_points` is NULL if there is one host. The caller frees `skews`. */
struct alignment alignment_find(const struct world *world, const struct rank *ranks,
                                const struct sync_points *sync_points);
/* Writes nothing if the rank's clock needs no correction. */
void alignment_write(const struct alignment *alignment, const struct rank *rank, OTF2_DefWriter *writer);
