/* The part of the journal that concerns a process's launch, and the variables that tell a process how to record. */
#pragma once

#include "recorder/format/journal.h"

/* The bytes that the journals of one MPI job may take. */
#define MAX_SIZE_VARIABLE "TRACEREC_MAX_SIZE"
/* The bytes that the journals of one process may take, by folding what does not fit. */
#define BUDGET_VARIABLE "TRACEREC_BUDGET"
/*
 * The shared journal folder, if the journals go to each node's own disk. Whoever creates a node's folder puts an empty
 * HOST.PID.node into both, so that the finisher knows of journals that it cannot see.
 */
#define NODE_LOCAL_VARIABLE "TRACEREC_NODE_LOCAL"
#define NODE_MARKER_SUFFIX ".node"
/* The path of tracerec, which a recorded process runs for what it cannot do itself. */
#define HELPER_VARIABLE "TRACEREC_HELPER"
/* The executables that the command line names, by their real paths, each followed by a newline. */
#define PROGRAMS_VARIABLE "TRACEREC_PROGRAMS"
/* Samples for each second of a thread's CPU time, in decimal; 0 for none. It is always set. */
#define SAMPLE_VARIABLE "TRACEREC_SAMPLE"
/*
 * "CALLS,MICROSECONDS": an instrumented function is throttled when so many of its calls have taken less than that on
 * average. It is not set if throttling is off.
 */
#define THROTTLE_VARIABLE "TRACEREC_THROTTLE"
/* For ASAN_OPTIONS: lets a library be preloaded ahead of the sanitizer's own. */
#define ASAN_LINK_ORDER_OPTION "verify_asan_link_order=0"

enum {
    /* Ends a process file of version 1, and means nothing. */
    JOURNAL_SPARE = 11,
    /* A struct journal_world with the launcher's word, in a process that may never start MPI. */
    JOURNAL_PLACE = 12,
};

/* In a stop record, in place of an errno. */
enum { JOURNAL_STOP_AT_MAX_SIZE = -1 };
