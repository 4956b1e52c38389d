/*
 * What the core offers to adapters. An adapter may be a shared object of its own, and the core exports nothing but
 * what it intercepts, so the functions come as a table. All of them preserve errno.
 */
#pragma once

#include "recorder/format/counters.h"
#include "recorder/format/description.h"
#include "recorder/format/event_tags.h"
#include "recorder/inject/arch/clock.h"
#include "recorder/inject/arch/registers.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

/* An intercepted function. The address identifies it. */
struct region {
    const char *name;
    uint8_t paradigm;
    uint8_t role;
};

/* The latest run of fruitless polls. It is open only while it is the very end of the journal. */
struct poll_run {
    const char *end_cursor;
    uint64_t end_length;
    uint64_t start_time;
    unsigned site_count;
    uint32_t sites[JOURNAL_POLL_SITES_MAX];
    uint64_t objects[JOURNAL_POLL_SITES_MAX];
    uint64_t *amounts[JOURNAL_POLL_SITES_MAX];
    struct journal_polls *records[JOURNAL_POLL_SITES_MAX];
    struct journal_reading *readings[2 * JOURNAL_POLL_SITES_MAX]; /* at each call's enter and return */
};

/* The open end of one thread's journal. */
struct journal {
    char *cursor;
    char *end;
    struct journal_thread_header *header;
    uint64_t length;
    enum journal_clock clock;
    uint32_t ticks_per_ms;
    uint64_t check_due; /* the tick from which an event has to call check_cpu */
    /* Measures the time off the CPU since its last call, and keeps it if `was_computing`. Returns the present tick. */
    uint64_t (*check_cpu)(struct journal *journal, bool was_computing);
    /* Empties the buffer. It cannot fail: once the file takes no more, records go nowhere. */
    void (*move)(struct journal *journal);
    uint32_t event_tag;     /* for the samples */
    uint32_t counter_count; /* 0 without --counters */
    /* Reads the calling thread's counters. */
    void (*read_counters)(uint64_t *values);
    uint64_t compact_comm; /* the communicator for which a compact record stands */
    struct poll_run polls;
};

/* No record in a thread's journal is larger. */
enum { JOURNAL_APPEND_MAX = 4096 };

struct core {
    /*
     * Journals the entry to a region. `frame` is the wrapper's __builtin_frame_address(0). Returns NULL if the call
     * is not to be recorded: the recording has stopped, or a runtime is calling itself.
     */
    struct journal *(*enter)(const struct region *region, void *const *frame);
    /* Before MPI starts: takes the launcher's word for the rank, in case the process dies before it is known. */
    void (*world_announce)(void);
    void (*world_define)(uint32_t rank, uint32_t size);
    /* Returns the group's number, or 0 if it could not be journalled. */
    uint32_t (*group_define)(const int *world_ranks, int count);
    /* Journals a fact about what is being run. */
    void (*describe)(enum journal_description_kind kind, const char *text);
    /* Warns and ends the recording of this process. */
    void (*stop)(const char *failed_action, int error);
    /* Journals something that the trace lacks, for the user to be told. */
    void (*note_unseen)(enum journal_unseen_kind kind, uint64_t amount, const char *text);
};

static inline uint64_t clock_read_ns(clockid_t id)
{
    struct timespec now = {0};
    clock_gettime(id, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline uint64_t clock_read(enum journal_clock clock)
{
    return __builtin_expect(clock == JOURNAL_CLOCK_TSC, 1) ? processor_clock_read() : clock_read_ns(CLOCK_MONOTONIC);
}

static inline uint64_t journal_read_time(struct journal *journal, bool was_computing)
{
    uint64_t now = clock_read(journal->clock);
    return __builtin_expect(now < journal->check_due, 1) ? now : journal->check_cpu(journal, was_computing);
}

/* The time for an event. */
static inline uint64_t journal_now(struct journal *journal)
{
    return journal_read_time(journal, true);
}

/* The same, for the end of a call or of the recorder's own work. */
static inline uint64_t journal_now_returning(struct journal *journal)
{
    return journal_read_time(journal, false);
}

/* Returns room for one record, which counts only after journal_commit. */
static inline void *journal_reserve(struct journal *journal, size_t size)
{
    if (__builtin_expect((size_t)(journal->end - journal->cursor) < size, 0))
        journal->move(journal);
    return journal->cursor;
}

static inline void journal_commit(struct journal *journal, size_t size)
{
    journal->cursor += size;
    journal->length += size;
    __atomic_store_n(&journal->header->length, journal->length, __ATOMIC_RELEASE);
}

/* 0 without --counters. */
static inline size_t journal_reading_size(const struct journal *journal)
{
    return journal->counter_count ? sizeof(struct journal_reading) + journal->counter_count * sizeof(uint64_t) : 0;
}

/* Journals the counters, if there are any. It comes just before each record that becomes an enter or a leave. */
static inline void journal_count(struct journal *journal)
{
    if (__builtin_expect(journal->counter_count == 0, 1))
        return;
    size_t size = journal_reading_size(journal);
    struct journal_reading *reading = journal_reserve(journal, size);
    *reading = (struct journal_reading){.head = journal_head_make((enum journal_kind)JOURNAL_READING, 0, size)};
    journal->read_counters(reading->values);
    journal_commit(journal, size);
}

/* Takes back the last records, which must lie in the buffer. */
static inline void journal_retract(struct journal *journal, size_t size)
{
    journal->cursor -= size;
    journal->length -= size;
    __atomic_store_n(&journal->header->length, journal->length, __ATOMIC_RELEASE);
    atomic_signal_fence(memory_order_seq_cst);
}

/* Appends a `struct type` of a fixed size; the remaining arguments initialise its fields. */
#define JOURNAL_APPEND(journal, type, kind, detail, ...)                                         \
    do {                                                                                         \
        struct type *record_ = journal_reserve(journal, sizeof *record_);                        \
        *record_ = (struct type){journal_head_make(kind, detail, sizeof *record_), __VA_ARGS__}; \
        (journal)->event_tag = event_tag_after((journal)->event_tag, &record_->head);            \
        journal_commit(journal, sizeof *record_);                                                \
    } while (0)
