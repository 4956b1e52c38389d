/* Turns the journals in STEM.journal/ into archives, however the run ended, and tells the user. */
#pragma once

#include "recorder/finisher/archive/archive.h"

#include <stdlib.h>

/* These serve as exit statuses too. */
enum finish_result {
    FINISH_DONE = EXIT_SUCCESS,
    FINISH_FAILED = EXIT_FAILURE,
    FINISH_DONE_WITHOUT_MPI,
    FINISH_FOUND_NOTHING,
};

/* Within the journal folder. All in it is deleted when the archive has been written, or is written afresh. */
#define SHARES_FOLDER_NAME "shares"

/* One process does it all, or joins what each of several has converted. */
struct finish_step {
    enum { STEP_ALL, STEP_CONVERT_SHARE, STEP_JOIN_SHARES } kind;
    struct share share;
    const char *folder; /* among the shares' */
};

/* The journals are deleted only once all that they hold is in an archive. */
enum finish_result journals_finish(const char *stem, const struct archive_options *options, struct finish_step step);

/* Deletes the journals, or what an interrupted deletion has left of them. */
void journals_remove(const char *stem);

/* Reports the commands that complete the archive, after the words in `lead`. */
void finish_advise(const char *stem, const struct archive_options *options, const char *lead);
