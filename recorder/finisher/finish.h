/* Turns the journals in STEM.journal/ into archives, however the run ended, and tells the user. */
#pragma once

#include <stdbool.h>

enum finish_result { FINISH_DONE, FINISH_FOUND_NOTHING, FINISH_FAILED };

/* The journals are deleted only once all that they hold is in an archive. */
enum finish_result journals_finish(const char *stem, bool enter_leave);
