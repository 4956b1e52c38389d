/* Carries the results of a share's conversion, through files in `folder`, to the process that joins the shares. */
#pragma once

#include "recorder/finisher/convert/convert.h"
#include "recorder/finisher/definitions/renumbering.h"

/* A share's events are those of an archive of this name, in the folder that share_path gives. */
#define SHARE_ARCHIVE_NAME "share"

char *share_path(const char *folder, struct share share);

/* If they fail, these report why and exit with EXIT_FAILURE. */

void share_save(const char *folder, struct share share, const struct conversion *conversion, const struct rank *ranks,
                uint32_t rank_count);
/* Adds the share's definitions to the conversion's, and gives its ranks their results. */
void share_load(const char *folder, struct share share, const struct conversion *conversion, struct rank *ranks,
                uint32_t rank_count, struct renumbering *renumbering);
void share_move_events(const char *folder, struct share share, const struct rank *rank, const char *destination);
