/* The source loops around an address of a module. Each function is analysed once. Not thread-safe. */
#pragma once

#include "recorder/finisher/symbols/binary.h"
#include "recorder/finisher/symbols/source.h"

struct source_loop {
    struct source_place place; /* of the loop statement; without a file if there is no debug information */
    uint64_t header;           /* the address at which the loop is entered */
};

/* `calls` is the set of addresses from which recorded calls were made. All three must outlive the finder. */
struct loop_finder *loop_finder_new(const struct binary *binary, struct source_index *sources, GHashTable *calls);
void loop_finder_free(struct loop_finder *finder);

/*
 * Appends the struct source_loop around an address, outermost first, but for those that hold a recorded call. The
 * scope of each holds that of the next. At most `depth` are given for one scope.
 */
void loops_find(struct loop_finder *finder, uint64_t address, uint32_t depth, GArray *loops);
