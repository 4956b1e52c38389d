/* The core as the adapters that are linked with it see it. Nothing here changes errno. */
#pragma once

#include "recorder/inject/core/adapter.h"

/* For adapters in other libraries. */
extern const struct core core_functions;

/* What measures a thread all the time, and not at its calls. Each function concerns the calling thread. */
struct thread_hooks {
    /* Once the thread has a journal, and as it ends. */
    void (*attach)(struct journal *journal, uint32_t thread_number);
    void (*detach)(void);
    /* Ends the present stretch of computation, where no event does. Returns the present tick. */
    uint64_t (*note_computing)(void);
    /* Around the recorder's own work. */
    void (*pause)(void);
    void (*resume)(void);
    /* For a signal handler: whether it has interrupted a measurement that its stack does not show. */
    bool (*is_measuring)(void);
};

/* Lets adapters start the recording. It is not called in a process that is passed over. */
void core_load(struct thread_hooks thread_hooks);
/* Whether that has happened. */
bool core_is_wanted(void);
/*
 * Starts recording this process's calls, once. Any adapter may be the first to ask, so no MPI is needed. Returns false
 * if the process does not run under tracerec, or cannot be recorded.
 */
bool core_start(void);
/* Leaves the children that are forked from now on unrecorded, for an adapter whose state cannot start afresh. */
void core_exclude_children(void);
/* In a forked child. */
void core_leave_to_parent(void);

/* Whether the calling thread has opened a journal, and not closed it yet. */
bool core_thread_has_journal(void);
/* The calling thread's journal, which is opened on first use. NULL if the recording has stopped. */
struct journal *core_thread_journal(void);
/* Has the calling thread run that function before it closes its journal. It replaces any earlier one. */
void core_at_thread_end(void (*function)(struct journal *journal));
/*
 * For the event with which a thread starts its work: the time for it, and what follows it. If the journal has just
 * been opened, the event comes before that, so that the opening shows as the recorder's cost.
 */
uint64_t core_begin_time(struct journal *journal);
void core_note_begun(struct journal *journal);
/* Journals the time since `start` as the recorder's own, and returns it in ticks. */
uint64_t core_note_overhead(struct journal *journal, uint64_t start);

/* Like core.enter, but only finds the site, for an adapter that has records of its own. */
struct journal *core_locate(const struct region *region, void *const *frame, uint32_t *site);
/* The same for a call that passes a function to the OpenMP runtime. The site has that as its innermost frame. */
struct journal *core_locate_body(const struct region *region, uintptr_t body, void *const *frame, uint32_t *site);
/* The same for an event that needs no site. */
struct journal *core_admit(void *const *frame);
