/* What an archive's anchor file says about its other files. */
#pragma once

#include <stdint.h>

#include "analyzer/support/failure.h"

struct anchor {
    const char *path; /* Ends in .otf2. Not owned. */
    uint64_t event_chunk_size, definition_chunk_size;
    uint64_t definition_count;
    bool needs_local_definitions; /* Its recorder is known to write them always. */
    bool is_cut;                  /* After all that is needed. */
};

bool anchor_read(struct anchor *anchor, const char *path, GError **error);

/* New strings. `ending` is "evt" or "def". */
char *anchor_definitions_path(const struct anchor *anchor);
char *anchor_location_path(const struct anchor *anchor, uint64_t location, const char *ending);
