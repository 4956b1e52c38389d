/* The part of the journal that concerns functions built with -finstrument-functions. */
#pragma once

#include "recorder/format/journal.h"

/* The copy of --filter's file in the shared journal folder. It is not set without --filter. */
#define FILTER_VARIABLE "TRACEREC_FILTER"
#define FILTER_FILE_NAME "filter"
/*
 * `tracerec --judge FILTER MODULE` writes 64-bit words to its output: whether the module's
 * functions are excluded as a rule, and then the addresses of the exceptions, in ascending order.
 */
#define FILTER_HELPER_OPTION "--judge"

/* A thread's calls that are nested more deeply count for the one that they are nested in. */
enum { FUNCTION_DEPTH_MAX = 4096 };

enum {
    JOURNAL_FUNCTION_ENTER = 224,
    /* A journal_moment whose `site` is the number of the thread's instrumented calls that stay open. */
    JOURNAL_FUNCTION_LEAVE = 225,
    /* A journal_moment whose `site` is as `function` in an enter. The thread records no further call of it. */
    JOURNAL_FUNCTION_THROTTLED = 226,
    /* A journal_moment: a call was nested too deeply. It comes once in a thread. */
    JOURNAL_FUNCTION_TOO_DEEP = 227,
};

/* The detail of an enter whose site starts at the frame of the innermost open call, and not at the stack's root. */
enum { JOURNAL_FUNCTION_RELATIVE = 1 };

struct journal_function_enter {
    struct journal_head head;
    uint32_t site; /* of the hook's call, so that its last frame is the function, or one that it was inlined in */
    uint64_t time;
    uint32_t function; /* a site whose only frame is at the function's address */
    uint32_t depth;    /* how many of the thread's instrumented calls are open around it */
};
