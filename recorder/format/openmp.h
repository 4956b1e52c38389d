/* The part of the journal that concerns OpenMP. */
#pragma once

#include "recorder/format/journal.h"

enum journal_omp_kind {
    /* In a thread file, with a time. */
    JOURNAL_OMP_FORK = 128,
    JOURNAL_OMP_MEMBER = 129,
    JOURNAL_OMP_JOIN = 130,  /* a struct journal_moment */
    JOURNAL_OMP_BEGIN = 131, /* a struct journal_moment; detail: enum omp_construct */
    JOURNAL_OMP_END = 132,   /* the same, without a site */
    JOURNAL_OMP_TASK = 133,
    JOURNAL_OMP_SWITCH = 134,
    JOURNAL_OMP_ACQUIRED = 135,
    JOURNAL_OMP_RELEASED = 136,
    /* Under a budget, which may drop the master's records and keep a worker's. */
    JOURNAL_OMP_TEAM = 137,   /* before a JOURNAL_OMP_MEMBER */
    JOURNAL_OMP_JOINED = 138, /* a struct journal_omp_object: the end of a region, with the team's size as the site */
    /* In a gap. It may also have a JOURNAL_OMP_JOINED for the last region of each size that the thread led. */
    JOURNAL_OMP_SCOPE = 139,
    JOURNAL_OMP_HELD = 140, /* a struct journal_omp_object: a nestable lock, with how often it is set as the site */
    JOURNAL_OMP_LAST_TIMED = 149,

    /* In a thread file, after a JOURNAL_OMP_TASK. */
    JOURNAL_OMP_DEPENDENCE = 150,

    /* In a process file of version 1. */
    JOURNAL_OMP_RUNTIME = 151,

    /* In a thread file, before the switch to a task of a taskloop. */
    JOURNAL_OMP_CHUNK = 152,
    JOURNAL_OMP_LAST = 159,
};

enum omp_construct {
    OMP_PARALLEL = 0,
    OMP_LOOP = 1,
    OMP_SECTIONS = 2,
    OMP_SINGLE = 3,
    OMP_WORKSHARE = 4,
    OMP_MASTER = 5,
    OMP_BARRIER = 6,
    OMP_IMPLICIT_BARRIER = 7,
    OMP_SOME_BARRIER = 8,    /* the runtime does not know whether it is explicit */
    OMP_CLOSING_BARRIER = 9, /* of a parallel region. It has no site, and ends on all threads with the join. */
    OMP_TASK = 10,
    OMP_UNTIED_TASK = 11,
    OMP_TASKWAIT = 12,
    OMP_TASKGROUP = 13,
    OMP_FLUSH = 14, /* has no end */
    OMP_CRITICAL = 15,
    OMP_ORDERED = 16,
    OMP_ATOMIC = 17,
    OMP_SET_LOCK = 18,
    OMP_SET_NEST_LOCK = 19,
    OMP_TEST_LOCK = 20, /* has no end if it fails */
    OMP_TEST_NEST_LOCK = 21,
    OMP_TASK_CREATION = 22,
    OMP_TASKLOOP = 23, /* its wait; in a JOURNAL_OMP_TASK, the creation of all of its tasks */
    OMP_TEAMS = 24,
    OMP_CONSTRUCT_COUNT
};

static inline bool omp_construct_shares_work(enum omp_construct construct)
{
    return construct >= OMP_LOOP && construct <= OMP_WORKSHARE;
}

static inline bool omp_construct_is_barrier(enum omp_construct construct)
{
    return construct >= OMP_BARRIER && construct <= OMP_CLOSING_BARRIER;
}

static inline bool omp_construct_is_task(enum omp_construct construct)
{
    return construct == OMP_TASK || construct == OMP_UNTIED_TASK;
}

static inline bool omp_construct_is_ended_by(enum omp_construct open, enum omp_construct ending)
{
    return open == ending || (omp_construct_shares_work(open) && omp_construct_shares_work(ending)) ||
           (omp_construct_is_barrier(open) && omp_construct_is_barrier(ending)) ||
           (open == OMP_TEST_NEST_LOCK && ending == OMP_SET_NEST_LOCK);
}

static inline bool omp_construct_takes_lock(enum omp_construct construct)
{
    return construct >= OMP_CRITICAL && construct <= OMP_TEST_NEST_LOCK;
}

static inline bool omp_construct_is_routine(enum omp_construct construct)
{
    return construct >= OMP_SET_LOCK && construct <= OMP_TEST_NEST_LOCK;
}

/* With more than this between a construct and a barrier of unknown purpose, the program has done something else. */
enum { OMP_ADJACENT_US = 200 };

/* A region's id is made of a number for its master, under a budget how many regions that leads already, and a count. */
enum { OMP_ID_THREAD_SHIFT = 40, OMP_ID_LEVEL_SHIFT = 36, OMP_LEVELS = 16 };

static inline uint64_t omp_id_thread(uint64_t id)
{
    return id >> OMP_ID_THREAD_SHIFT;
}

static inline uint32_t omp_id_level(uint64_t id)
{
    return (id >> OMP_ID_LEVEL_SHIFT) % OMP_LEVELS;
}

/*
 * JOURNAL_OMP_FORK: a parallel region's id. JOURNAL_OMP_TASK: a new task's. Ids are unique in the process, and not 0.
 * JOURNAL_OMP_ACQUIRED and JOURNAL_OMP_RELEASED: a lock's address; only a lock routine's release has a site.
 */
struct journal_omp_object {
    struct journal_head head; /* detail: enum omp_construct */
    uint32_t site;
    uint64_t time;
    uint64_t id;
};

/* The thread begins its part of a parallel region. */
struct journal_omp_member {
    struct journal_head head;
    uint32_t number; /* in the team */
    uint64_t time;
    uint64_t fork; /* not valid for number 0, whose fork is the thread's latest */
};

/* A worker's has the time of the fork. */
struct journal_omp_team {
    struct journal_head head;
    uint32_t site; /* of the fork; 0 if it is not known */
    uint64_t time;
    uint32_t size;
    uint32_t ticks_per_ms;
};

enum omp_part {
    OMP_PART_WHOLE = 0,
    OMP_PART_WORKER = 1,    /* a parallel region that another thread has forked */
    OMP_PART_FORK = 2,      /* within a parallel region: until the thread begins its part */
    OMP_PART_FOLLOW_UP = 3, /* the body of a construct that takes a lock, or a routine's release */
    OMP_PART_LEAD_IN = 4,   /* from the end of a worksharing construct to an OMP_SOME_BARRIER, whose site it has */
};

/* Resumes a construct after a gap. As the key of a gap's path, it ends before `id`. */
struct journal_omp_scope {
    struct journal_head head; /* detail: enum omp_construct */
    uint32_t site;
    uint64_t time;
    uint32_t part;   /* enum omp_part */
    uint32_t master; /* of a parallel region: omp_id_thread */
    uint64_t id;     /* of a parallel region or a task */
    /* Of a parallel region. */
    uint32_t number, size;
    uint32_t barriers; /* how many the thread has passed in it */
    uint32_t ticks_per_ms;
};

/* A task's id holds its site, since a budget may drop the record of its creation. Journals before version 3 lack this.
 */
enum { OMP_TASK_UNTIED_SHIFT = 41, OMP_TASK_SITE_SHIFT = 42 };

static inline uint32_t omp_task_site(uint64_t id)
{
    return id >> OMP_TASK_SITE_SHIFT;
}

static inline enum omp_construct omp_task_construct(uint64_t id)
{
    return id >> OMP_TASK_UNTIED_SHIFT & 1 ? OMP_UNTIED_TASK : OMP_TASK;
}

/* 0 stands for an implicit task. */
struct journal_omp_switch {
    struct journal_head head; /* detail: whether the prior task is complete */
    uint32_t unused;
    uint64_t time;
    uint64_t prior;
    uint64_t next;
};

/* OMPT's numbers. */
enum omp_dependence_type {
    OMP_DEPEND_IN = 1,
    OMP_DEPEND_OUT = 2,
    OMP_DEPEND_INOUT = 3,
    OMP_DEPEND_MUTEXINOUTSET = 4,
    OMP_DEPEND_INOUTSET = 7,
};

struct journal_omp_dependence {
    struct journal_head head; /* detail: enum omp_dependence_type */
    uint32_t unused;
    uint64_t address;
};

/* libgomp does not tell how it divides a taskloop, so each of its tasks gets an id only when it runs. */
struct journal_omp_chunk {
    struct journal_head head;
    uint32_t unused;
    uint64_t id;
    uint64_t loop; /* the id in the loop's JOURNAL_OMP_TASK */
};

enum omp_runtime_choice {
    OMP_RUNTIME_OWN = 0,         /* the program's own runtime reports to the recorder */
    OMP_RUNTIME_SUBSTITUTED = 1, /* libomp does, in libgomp's place */
    OMP_RUNTIME_KEPT = 2,        /* libgomp could not be replaced, and reports nothing */
};

struct journal_omp_runtime {
    struct journal_head head; /* detail: enum omp_runtime_choice */
    char reason[];            /* why libgomp was kept */
};
