/* How the records of an adapter are converted. Each adapter has a row in adapters/table.c. */
#pragma once

#include "recorder/finisher/convert/convert.h"

struct converter;
struct gap_path;
struct journal_gap_sum;
struct thread;

/*
 * Every function is optional. A level that is not opened has the state of the one above, and the world has the
 * definitions. A state that is NULL turns off all that lies beneath it. Ranks are converted in parallel and share the
 * world's state. One rank's threads take turns. A process may convert only a share of the ranks, or none: only those
 * are prepared and have sites, and what the world's state gathers from them does not reach world_define.
 */
struct adapter {
    /* Its kinds in a thread file. Those up to `last_timed_kind` start like a journal_moment, and are taken in order. */
    uint8_t first_kind, last_timed_kind, last_kind;
    /* A second such range, for its records in gaps, or zeros. */
    uint8_t first_gap_kind, last_timed_gap_kind, last_gap_kind;
    /* The least size of each kind, by kind. A record that is smaller ends the stream as damaged. */
    const uint16_t *sizes;

    /* Before any site is resolved. It may add records to the process. */
    void (*process_prepare)(struct process *process);

    void *(*world_open)(const struct conversion *conversion, const struct rank *ranks, uint32_t rank_count);
    /* After all other definitions: writes its own. */
    void (*world_define)(void *world, OTF2_GlobalDefWriter *writer);
    void (*world_close)(void *world);

    /* The threads' streams are open, and copies of them may be read ahead. */
    void *(*process_open)(void *world, struct converter *converter);
    void (*process_close)(void *process);

    /* After the main thread's ProgramBegin, and before any other event. */
    void *(*thread_open)(void *process, struct thread *thread);
    void (*thread_take)(void *state, struct thread *thread, const struct journal_head *head);
    /* Before a call that it has claimed is left, whether or not that has returned. */
    void (*call_leave)(void *state, struct thread *thread);
    /* Within an open region, before a call or a sample is placed: leaves the regions that the site lies outside. */
    void (*site_reach)(void *state, struct thread *thread, const struct site *site, uint64_t tick);

    /* See gap.h and thread->gap. At a gap's start it may leave its scopes. Those that remain are left for it. */
    void (*gap_begin)(void *state, struct thread *thread);
    /*
     * Then, for each of its scopes in the gap's tree: enters it, as for a record, but the location is muted and nothing
     * may be written. It is left by thread_leave. Without this function, thread_take gets the path's key.
     */
    void (*gap_enter)(void *state, struct thread *thread, struct gap_path *path);
    /* When the threads have reached the gap's end, and thread_take has had its records: before any stay is written. */
    void (*gap_survey)(void *state, struct thread *thread);
    /*
     * At the start of a stay: for each of its sums there, and then once. The thread's only call or scope is the path's.
     * Events may be written up to the stay's end.
     */
    void (*gap_sum)(void *state, struct thread *thread, const struct gap_path *path, const struct journal_gap_sum *sum);
    void (*gap_stay)(void *state, struct thread *thread, const struct gap_path *path);
    /* After thread_take has had the records that open the scopes again; or without those, if the journal is cut. */
    void (*gap_end)(void *state, struct thread *thread);

    /* After all records of the process, with calls and scopes still open. */
    void (*thread_end)(void *state, struct thread *thread);
    /* After they have been left. Writes the thread's last events, and frees the state. */
    void (*thread_close)(void *state, struct thread *thread);
};

/* Ends with NULL. */
extern const struct adapter *const adapters[ADAPTERS_MAX + 1];
