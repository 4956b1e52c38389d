/* The regions of constructs, named after their places in the source. One process's; not thread-safe. */
#pragma once

#include "recorder/finisher/convert/resolver.h"
#include "recorder/format/openmp.h"

#include <stdbool.h>

struct omp_regions *omp_regions_new(struct definitions *definitions);
void omp_regions_free(struct omp_regions *regions);

const struct context *omp_context_define(struct omp_regions *regions, const struct context *parent,
                                         enum omp_construct construct, const struct named_frame *place);
/* The same for what follows an acquisition: the body of a critical or ordered construct, or the routine that unsets. */
const struct context *omp_follow_up_define(struct omp_regions *regions, const struct context *parent,
                                           enum omp_construct construct, const struct named_frame *place);

/* Whether the source has a barrier directive there. False if it cannot be read. */
bool omp_place_is_barrier(struct omp_regions *regions, const struct named_frame *place);
