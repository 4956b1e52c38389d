/* The journal's records of locks, in any paradigm, and of POSIX threads. */
#pragma once

#include "recorder/format/journal.h"

#define NO_PTHREADS_VARIABLE "TRACEREC_NO_PTHREADS"

enum {
    /* In a thread file. Each has its time where a struct journal_moment has it. */
    JOURNAL_LOCK_ACQUIRE = 160,
    JOURNAL_LOCK_RELEASE = 161,
    JOURNAL_PTHREAD_CREATE = 162,
    JOURNAL_PTHREAD_BEGIN = 163,
    JOURNAL_PTHREAD_END = 164,
    JOURNAL_PTHREAD_JOIN = 165,
    JOURNAL_PTHREAD_OBJECT = 166,

    /* In a process file. */
    JOURNAL_MODULE_SPAN = 176,
};

enum journal_lock_flags {
    JOURNAL_LOCK_SHARED = 1, /* held by a reader */
    /*
     * Every acquisition is journalled, and a release belongs to its thread's last one, however late it is reported.
     * Without this flag, a release must be timed while the lock is still held.
     */
    JOURNAL_LOCK_PAIRED = 2,
};

/* An acquisition is timed while the lock is held. */
struct journal_lock {
    struct journal_head head; /* detail: the paradigm */
    uint32_t flags;
    uint64_t time;
    uint64_t address;
};

struct journal_pthread {
    struct journal_head head;
    uint32_t site; /* of a begin: one whose outermost frame is the start routine */
    uint64_t time;
    uint64_t object; /* the thread's number, from 1 in the order of creation; or a condition's or barrier's address */
};

/* Where a module was loaded, so that the variables in it can be named. */
struct journal_module_span {
    struct journal_head head;
    uint32_t module;
    uint64_t bias;
    uint64_t start;
    uint64_t end;
};
