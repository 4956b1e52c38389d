/* Writes one world as an OTF2 archive. */
#pragma once

#include "recorder/finisher/convert/options.h"
#include "recorder/finisher/journal/world.h"

struct archive_summary {
    uint64_t duration_ns;
    uint64_t event_count;
    uint64_t losses[LOSS_KINDS];
    bool damaged; /* some journal could be read only in part */
    bool has_gaps;
};

/* Writes NAME.otf2, NAME.def and NAME/ into `folder`. If that fails, it reports why and exits with EXIT_FAILURE. */
struct archive_summary archive_write(const struct world *world, const char *folder, const char *name,
                                     const struct archive_options *options);

/* The same in two steps: each share is converted into `shares_folder`, and then one process joins them all. */
void archive_write_share(const struct world *world, struct share share, const char *shares_folder,
                         const struct archive_options *options);
struct archive_summary archive_join(const struct world *world, uint32_t share_count, const char *shares_folder,
                                    const char *folder, const char *name, const struct archive_options *options);
