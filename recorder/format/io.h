/* The journal's records of POSIX and stdio access to regular files. */
#pragma once

#include "recorder/format/journal.h"

#include <otf2/OTF2_Definitions.h>

#define NO_IO_VARIABLE "TRACEREC_NO_IO"

enum {
    /* In a process file. */
    JOURNAL_IO_FILE = 23,
    /* In a thread file, after an enter. A call that copies from one file to another has two. */
    JOURNAL_IO = 177,
};

/* Files are numbered from 1. The same path may come more than once. */
struct journal_io_file {
    struct journal_head head; /* detail: the OTF2_IoAccessMode */
    uint16_t creation_flags;  /* OTF2's, as are the next */
    uint16_t status_flags;
    char path[];
};

enum journal_io_operation {
    JOURNAL_IO_READ = 0,
    JOURNAL_IO_WRITE = 1,
    JOURNAL_IO_SYNC = 2,
    JOURNAL_IO_OPEN = 3,
    JOURNAL_IO_CLOSE = 4,
    JOURNAL_IO_OTHER = 5,
};

/* Is filled in just before the return. In a call that stands for a run of small ones, `bytes` is their sum. */
struct journal_io {
    struct journal_head head; /* detail: enum journal_io_operation */
    uint32_t file;            /* 0 if there is none, as in an open that failed */
    int32_t descriptor;
    uint32_t is_stdio;
    uint64_t bytes;
};

/* The amounts of a journal_gap_sum of this kind. Its tag is the operation; its key the file, and is_stdio in bit 0. */
enum { JOURNAL_IO_SUM_CALLS, JOURNAL_IO_SUM_TICKS, JOURNAL_IO_SUM_BYTES };

/* Whether a site of this paradigm and role is such a call. */
static inline bool journal_role_accesses_files(uint8_t paradigm, uint8_t role)
{
    return paradigm == OTF2_PARADIGM_NONE &&
           (role == OTF2_REGION_ROLE_FILE_IO || role == OTF2_REGION_ROLE_FILE_IO_METADATA);
}
