/* What is known of a process's OpenMP threads while their records are converted. Times are the archive's. */
#pragma once

#include "recorder/finisher/adapters/openmp/regions.h"
#include "recorder/finisher/adapters/pthread/locks.h"
#include "recorder/finisher/convert/thread.h"

/* A thread's place in a team. */
struct membership {
    OTF2_CommRef team; /* undefined outside parallel regions, until a task needs it */
    uint32_t number;
    const struct context *region;
};

/* How OTF2 identifies a task. Generation 0 is the implicit one. */
struct task_name {
    OTF2_CommRef team;
    uint32_t creator;
    uint32_t generation;
};

/*
 * A construct that a thread is in. The runtime runs a task on top of the one that it suspends, so a thread's scopes
 * form one stack. The outermost stands for the thread outside all constructs, and has no region.
 */
struct scope {
    enum omp_construct construct;
    uint32_t depth;                  /* of the thread's calls and scopes, with this one */
    uint64_t serial;                 /* the thread's for it */
    const struct named_frame *place; /* in the source */
    struct membership membership;
    struct task_name task;
    uint64_t id;                   /* the journal's, of a task or a parallel region */
    bool is_master;                /* of a parallel region */
    const struct context *resumes; /* of a task: where the one beneath it was suspended */
};

struct omp_thread {
    struct omp_process *process;
    struct thread *thread;
    GArray *scopes;
    GHashTable *nestings; /* how often it has set each nestable lock that it holds, by address */
    uint64_t latest_fork;
    uint32_t generation;     /* of its latest task */
    uint64_t overtaken_lock; /* which another thread has acquired before this one reported its release */
    uint64_t overtaken_time;
    uint32_t team_size; /* of the region that it is about to begin, under a budget */
    uint32_t fork_site; /* likewise, for a worker */
    uint64_t fork_time;
    bool is_worker, has_named_master;
    bool is_ambiguous; /* it has summed a region whose fork_place is */
    uint32_t master;   /* of a worker: as in struct fork_place */
};

struct omp_process {
    struct converter *converter;
    struct omp_thread *threads;
    struct omp_regions *regions;
    struct locks *locks;
    GPtrArray *fork_ranges;  /* by thread: the teams that it is in */
    GHashTable *forks;       /* until their joins, by id */
    GHashTable *chunks;      /* the ids of a taskloop's tasks, by its id */
    GHashTable *tasks;       /* until they complete, by id */
    GHashTable *storage;     /* the numbers of what tasks depend on, by address */
    GHashTable *holders;     /* the struct omp_thread that holds a lock, by address */
    GHashTable *fork_places; /* with gaps: the latest for each master and site; else NULL */
    bool has_warned;
};

/* The record, if it is a whole one of that kind; else NULL. */
const void *omp_record_as(const struct journal_head *head, enum journal_omp_kind kind);

static inline struct scope *scope_at(const struct omp_thread *omp, uint32_t index)
{
    return &g_array_index(omp->scopes, struct scope, index);
}

static inline struct scope *scope_top(const struct omp_thread *omp)
{
    return scope_at(omp, omp->scopes->len - 1);
}

static inline bool scope_is_task(const struct scope *scope)
{
    return omp_construct_is_task(scope->construct);
}

/* Where a construct was met: in which of the program's frames, and beneath which context that puts it. */
struct origin {
    const struct named_frame *place;
    const struct context *frames;
    const struct context *parent;
    const char *entry;
};

/* Where a master has met a parallel region. A worker needs that when the fork itself lies in a gap. */
struct fork_place {
    struct origin origin;
    uint32_t master;   /* the index of the thread that leads the outermost team */
    bool is_ambiguous; /* the master has been there by several call paths */
};

void scopes_init(struct omp_thread *omp);
/* Forgets scopes that have been left along with a call around them. */
void scopes_catch_up(struct omp_thread *omp);
/* Site 0 gives the innermost scope's own place. */
struct origin origin_find(struct omp_thread *omp, uint32_t site);
/* The new scope has the membership and the task of the one beneath it. It is valid until the next one is entered. */
struct scope *scope_enter(struct omp_thread *omp, enum omp_construct construct, const struct origin *origin,
                          const struct context *context, uint64_t time);
/* These leave at the location's time. */
void scope_leave(struct omp_thread *omp);
void scope_complete_task(struct omp_thread *omp);
void scopes_leave_to(struct omp_thread *omp, uint32_t count);

/* Sorts the workers by their first team and their number in it, whichever happened to start first. */
void threads_order(struct converter *converter);
void fork_free(void *data);
/* Takes note of a team's member, in a record that is read ahead. */
GArray *fork_ranges_new(void);
void forks_gather(struct omp_process *process, const struct journal_head *head, uint32_t thread);
/* After all have been gathered. */
void forks_prepare(struct omp_process *process);
void omp_team_fork(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t time);
void omp_team_begin(struct omp_thread *omp, const struct journal_omp_member *record, uint64_t time);
void omp_team_resume(struct omp_thread *omp, const struct journal_omp_scope *record, uint64_t time);
/* Ends a region for those of its workers that are still in it. */
void omp_team_release(struct omp_process *process, uint64_t id, uint64_t time);
void omp_team_join(struct omp_thread *omp, uint64_t time);
OTF2_CommRef omp_team_define(const struct converter *converter, const uint32_t *threads, uint32_t count);

enum omp_construct barrier_classify(struct omp_thread *omp, const struct journal_moment *begin);
void construct_begin(struct omp_thread *omp, const struct journal_moment *record, uint64_t time);
void construct_end(struct omp_thread *omp, const struct journal_moment *record, uint64_t time);
/* The next record that is neither a flush nor a reading of counters. Adds the ticks of those flushes to `flushing`. */
const struct journal_head *omp_look_ahead(const struct omp_thread *omp, uint64_t *flushing);

/* Takes note of a taskloop's task, in a record that is read ahead. */
void chunks_gather(GHashTable *chunks, const struct journal_head *head);
void task_create(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t time);
void task_start(struct omp_thread *omp, uint64_t id, uint64_t time);
void task_switch(struct omp_thread *omp, const struct journal_omp_switch *record, uint64_t time);

enum omp_construct request_classify(enum omp_construct construct, const char *entry);
void mutex_request(struct omp_thread *omp, enum omp_construct construct, const struct origin *origin, uint64_t time);
void mutex_acquire(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t time);
void mutex_release(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t time);
/* What a thread does with its locks in a gap is not known. */
void mutexes_forget(struct omp_thread *omp);
void mutex_resume(struct omp_thread *omp, const struct journal_omp_object *record);

void fork_place_note(struct omp_thread *omp, uint64_t master, uint32_t site, struct origin origin);
/* For a worker. If no master has been there, the site's own frames must do, and the main thread. */
struct fork_place fork_place_find(struct omp_thread *omp, uint64_t master, uint32_t site);
void master_write(struct omp_thread *omp);
void scope_resume(struct omp_thread *omp, const struct journal_omp_scope *record, uint64_t time);
void omp_gap_begin(void *state, struct thread *thread);
void omp_gap_enter(void *state, struct thread *thread, struct gap_path *path);
void omp_gap_survey(void *state, struct thread *thread);
