#include "recorder/inject/adapters/counters/counters.h"

#include "recorder/inject/adapters/counters/descriptors.h"
#include "recorder/inject/adapters/counters/event_set.h"
#include "recorder/inject/adapters/counters/kernel_events.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/loader/glibc.h"
#include "recorder/inject/support/own_stack.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct thread_counters {
    pid_t process; /* in which they were started: a forked child inherits the parent's */
    bool running;
    struct kernel_group group;
    struct event_set set; /* the others */
    atomic_bool is_being_read;
    struct sentinel sentinel;
    struct journal *journal;
    uint64_t excluded[COUNTERS_MAX];
    uint64_t paused_at[COUNTERS_MAX];
};

static char names[COUNTERS_MAX][COUNTER_NAME_MAX + 1];
static uint32_t name_count;
static atomic_bool has_failed[COUNTERS_MAX];
static pid_t announcer;      /* the process whose journal has the names */
static _Atomic pid_t setter; /* the process in which a thread is setting up or taking down its set, or 0 */
static THREAD_LOCAL struct thread_counters own;

/* Unlike a mutex, this is free in a child that was forked while it was held. */
static void setup_lock(void)
{
    for (pid_t self = getpid(); atomic_exchange(&setter, self) == self;)
        usleep(100);
}

static void setup_unlock(void)
{
    setter = 0;
}

static void counter_describe(uint8_t kind, uint32_t index, const char *text)
{
    struct journal_counter record = {.head.kind = kind, .index = index};
    process_append(&record, sizeof record, text);
}

/* The finisher tells the user, so that a job's ranks do not all say the same. */
static void counter_fail(uint32_t index, const char *reason)
{
    if (!atomic_exchange(&has_failed[index], true))
        counter_describe(JOURNAL_COUNTER_FAILURE, index, reason);
}

static void counters_fail(const char *reason)
{
    own.running = false;
    for (uint32_t i = 0; i < name_count; i++)
        counter_fail(i, reason);
}

/* PAPI is loaded only for a counter that needs it. Its failure leaves the kernel's events running. */
static void papi_start(bool is_first)
{
    bool is_needed = false;
    for (uint32_t i = 0; i < name_count; i++)
        is_needed |= !has_failed[i] && !kernel_event_exists(names[i]);
    if (!is_needed)
        return;
    const char *failure = event_set_create(&own.set), *reason;
    if (!failure) {
        for (uint32_t i = 0; i < name_count; i++)
            if (!has_failed[i] && !kernel_event_exists(names[i]) &&
                (reason = event_set_add(&own.set, names[i], i, is_first)))
                counter_fail(i, reason);
        if (own.set.count > 0)
            failure = sentinel_open(&own.sentinel) ? event_set_start(&own.set)
                                                   : "the process has too many open files. Raise ulimit -n";
        if (failure || own.set.count == 0) {
            event_set_destroy(&own.set);
            sentinel_close(&own.sentinel);
            own.set.count = 0;
        }
    }
    for (uint32_t i = 0; failure && i < name_count; i++)
        if (!kernel_event_exists(names[i]))
            counter_fail(i, failure);
}

static void counters_start_set(bool is_first)
{
    const char *reason;
    papi_start(is_first);
    for (uint32_t i = 0; i < name_count; i++)
        if (!has_failed[i] && kernel_event_exists(names[i]) && (reason = kernel_group_add(&own.group, names[i], i)))
            counter_fail(i, reason);
    own.running = own.set.count > 0 || own.group.count > 0;
    if ((reason = kernel_group_start(&own.group)))
        counters_fail(reason);
}

static void counters_start(void *unused)
{
    (void)unused;
    own = (struct thread_counters){.process = getpid(), .sentinel.fd = -1};
    setup_lock();
    bool is_first = announcer != own.process;
    announcer = own.process;
    for (uint32_t i = 0; is_first && i < name_count; i++) {
        has_failed[i] = false;
        counter_describe(JOURNAL_COUNTER, i, names[i]);
    }
    counters_start_set(is_first);
    setup_unlock();
}

static void counters_read(uint64_t *values)
{
    memset(values, 0, name_count * sizeof *values);
    if (!own.running || !process_recording)
        return;
    bool was_being_read = atomic_exchange(&own.is_being_read, true);
    /* PAPI calls read, which must not make a cancellation point of the program's call. */
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    const char *reason = kernel_group_read(&own.group, values);
    if (reason)
        counters_fail(reason);
    else if (own.set.count > 0 && !sentinel_is_open(&own.sentinel))
        counters_fail("the program closed the descriptors that PAPI reads it from");
    else if (own.set.count > 0 && !event_set_read(&own.set, values))
        counters_fail("it could no longer be read. Something else may have taken the processor's counters");
    for (uint32_t i = 0; i < name_count; i++)
        values[i] -= own.excluded[i];
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    own.is_being_read = was_being_read;
}

bool counters_are_being_read(void)
{
    return own.is_being_read;
}

void counters_pause(void)
{
    if (own.running)
        counters_read(own.paused_at);
}

void counters_resume(void)
{
    if (!own.running)
        return;
    uint64_t values[COUNTERS_MAX];
    counters_read(values);
    for (uint32_t i = 0; i < name_count; i++)
        own.excluded[i] += values[i] - own.paused_at[i];
}

void counters_attach(struct journal *journal)
{
    if (name_count == 0)
        return;
    /* Or the first store to each page of the buffer would count for the program. */
    memset(journal->cursor, 0, journal->end - journal->cursor);
    if (own.process == getpid())
        counters_resume();
    else
        own_stack_run_large(counters_start, NULL);
    own.journal = journal;
    journal->counter_count = own.running ? name_count : 0;
    journal->read_counters = counters_read;
}

/* Any other thread ends with an event, which has a reading of its own. */
void counters_journal_last(void)
{
    if (!own.running || own.process != gettid() || !process_recording)
        return;
    union {
        struct journal_last_reading record;
        char room[sizeof(struct journal_last_reading) + COUNTERS_MAX * sizeof(uint64_t)];
    } last;
    size_t size = sizeof last.record + name_count * sizeof(uint64_t);
    last.record = (struct journal_last_reading){journal_head_make((enum journal_kind)JOURNAL_LAST_READING, 0, size),
                                                .time = clock_read(process_clock)};
    counters_read(last.record.values);
    if (own.journal) {
        memcpy(journal_reserve(own.journal, size), &last, size);
        journal_commit(own.journal, size);
    } else {
        process_append(&last, size, NULL);
    }
}

static void counters_destroy_set(void *unused)
{
    (void)unused;
    setup_lock();
    event_set_destroy(&own.set);
    sentinel_close(&own.sentinel);
    setup_unlock();
}

void counters_detach(void)
{
    if (!own.running || own.process != getpid())
        return;
    counters_journal_last();
    kernel_group_close(&own.group);
    if (own.set.count > 0 && sentinel_is_open(&own.sentinel))
        own_stack_run_large(counters_destroy_set, NULL);
    own = (struct thread_counters){0};
}

void counters_load(void)
{
    for (const char *list = getenv(COUNTERS_VARIABLE); list && *list && name_count < COUNTERS_MAX;) {
        int length = strcspn(list, ",");
        snprintf(names[name_count++], sizeof *names, "%.*s", length, list);
        list += length + (list[length] == ',');
    }
    if (name_count == 0 || !process_recording)
        return;
    struct plugs plugs;
    descriptors_plug(&plugs);
    own_stack_run_large(counters_start, NULL);
    counters_pause();
    descriptors_unplug(&plugs, own.sentinel.fd);
    counters_resume();
}
