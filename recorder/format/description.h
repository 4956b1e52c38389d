/* The part of the journals that says what was run. */
#pragma once

#include "recorder/format/journal.h"

/* In the journal folder: tracerec's command, as a shell takes it. */
#define COMMAND_FILE_NAME "command"

enum { JOURNAL_DESCRIPTION = 20 };

enum journal_description_kind {
    JOURNAL_DESCRIBES_ARGUMENT = 0, /* one record for each, in order, from the program's name on */
    JOURNAL_DESCRIBES_SETTING = 1,  /* NAME=VALUE */
    JOURNAL_DESCRIBES_PROCESSOR = 2,
    JOURNAL_DESCRIBES_MPI = 3,         /* what MPI_Get_library_version gave */
    JOURNAL_DESCRIBES_GPU_RUNTIME = 4, /* the name of one that the program has used */
};

/* In a process file. */
struct journal_description {
    struct journal_head head; /* detail: enum journal_description_kind */
    char text[];
};
