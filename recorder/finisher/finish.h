/* Turns the journals in STEM.journal/ into archives, however the run ended, and tells the user. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

/* These serve as exit statuses too. */
enum finish_result { FINISH_DONE = EXIT_SUCCESS, FINISH_FAILED = EXIT_FAILURE, FINISH_FOUND_NOTHING };

/* The journals are deleted only once all that they hold is in an archive. */
enum finish_result journals_finish(const char *stem, bool enter_leave);
