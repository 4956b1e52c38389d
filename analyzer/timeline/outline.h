/* The whole run at a coarse grain: for each location and each of a number of equal bins, how the time was spent. */
#pragma once

#include "analyzer/timeline/excerpt.h"

enum { WHOLE_BIN = 60 };

struct outline_bin {
    uint32_t callpath;           /* Where most of the time went; OUTSIDE if none went to any. */
    uint8_t shares[SHARE_COUNT]; /* In parts of WHOLE_BIN. */
};

struct outline {
    struct stretch span;
    uint32_t bin_count;
    ARRAY(struct outline_bin) bins; /* One location's after the other's. */
};

void outline_draw(struct outline *outline, const struct timeline_source *source, struct exchange *exchange);
