/*
 * A reading opens two files in /proc, so it is taken seldom: at an interval that grows with the run's age, and whenever
 * the peak has risen. The peak costs only a getrusage. So a process that is killed while it grows has a recent reading.
 */
#include "recorder/inject/adapters/process/memory_use.h"

#include "recorder/format/memory.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/support/own_stack.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { CHECK_MS = 3, INTERVAL_MIN_MS = 100, INTERVAL_MAX_MS = 10000, INTERVALS_PER_AGE = 128 };
/* Without page faults a process cannot have grown, so fewer readings will do. */
enum { QUIET_FAULTS = 64, QUIET_INTERVALS = 8 };
enum { PEAK_STEP_DIVISOR = 32, PEAK_STEP_MIN_KB = 4096 };

static uint64_t start_tick;
static _Atomic uint64_t check_due = UINT64_MAX, review_due, reading_tick;
static atomic_long peak_due_kb, fault_count;

/* ---- Readings ---- */

struct proc_texts {
    char status[8192], node[256];
};

static uint64_t field_bytes(const char *text, const char *name, uint64_t otherwise)
{
    const char *field = strstr(text, name);
    return field ? strtoull(field + strlen(name), NULL, 10) * 1024 : otherwise;
}

/* /proc/self tells nothing of memory once the main thread has ended. */
static int proc_texts_read(void *data)
{
    struct proc_texts *texts = data;
    file_read_borrowed("/proc/meminfo", texts->node, sizeof texts->node, NULL);
    return file_read_borrowed("/proc/thread-self/status", texts->status, sizeof texts->status, NULL);
}

static void reading_take(void *unused)
{
    (void)unused;
    struct proc_texts texts;
    if (descriptors_borrow(proc_texts_read, &texts) != 0)
        return;
    struct journal_memory reading = {.head.kind = JOURNAL_MEMORY,
                                     .time = clock_read(process_clock),
                                     .resident = field_bytes(texts.status, "\nVmRSS:", 0),
                                     .peak_resident = field_bytes(texts.status, "\nVmHWM:", 0),
                                     .anonymous = field_bytes(texts.status, "\nRssAnon:", 0) +
                                                  field_bytes(texts.status, "\nVmSwap:", 0),
                                     .shared = field_bytes(texts.status, "\nRssShmem:", 0),
                                     .allocated = field_bytes(texts.status, "\nVmData:", 0),
                                     .peak_address_space = field_bytes(texts.status, "\nVmPeak:", 0),
                                     .node_available = field_bytes(texts.node, "\nMemAvailable:", UINT64_MAX)};
    if (reading.resident)
        process_append(&reading, sizeof reading, NULL);
}

static void reading_consider(uint64_t tick)
{
    uint64_t ms = process_ticks_per_ms;
    uint64_t interval = MAX((tick - start_tick) / INTERVALS_PER_AGE, INTERVAL_MIN_MS * ms);
    /* Readings are never dropped, so under a budget their number grows only with the logarithm of the time. */
    if (space_budget() == UINT64_MAX)
        interval = MIN(interval, INTERVAL_MAX_MS * ms);
    bool is_review = tick >= review_due;
    /* Both have the process's peak, but the first walks over all threads. */
    struct rusage usage = {0};
    getrusage(is_review ? RUSAGE_SELF : RUSAGE_THREAD, &usage);
    bool is_due = is_review &&
                  (usage.ru_minflt - fault_count >= QUIET_FAULTS || tick - reading_tick >= QUIET_INTERVALS * interval);
    if (is_review)
        review_due = tick + interval;
    if (!is_due && usage.ru_maxrss < peak_due_kb)
        return;
    getrusage(RUSAGE_SELF, &usage);
    reading_tick = tick;
    fault_count = usage.ru_minflt;
    peak_due_kb = usage.ru_maxrss + MAX(usage.ru_maxrss / PEAK_STEP_DIVISOR, PEAK_STEP_MIN_KB);
    own_stack_run(reading_take, NULL);
}

void memory_use_check(uint64_t tick)
{
    uint64_t due = atomic_load_explicit(&check_due, memory_order_relaxed);
    if (tick >= due && process_recording &&
        atomic_compare_exchange_strong(&check_due, &due, tick + (uint64_t)CHECK_MS * process_ticks_per_ms))
        reading_consider(tick);
}

static uint64_t journal_check_memory(struct journal *journal, bool was_computing)
{
    (void)was_computing;
    uint64_t tick = clock_read(journal->clock);
    journal->check_due = tick + (uint64_t)CHECK_MS * journal->ticks_per_ms;
    memory_use_check(tick);
    return tick;
}

void memory_use_attach(struct journal *journal)
{
    if (journal->check_cpu)
        return;
    journal->check_cpu = journal_check_memory;
    journal->check_due = 0;
}

void memory_use_end(void)
{
    own_stack_run(reading_take, NULL);
}

/* ---- Limits ---- */

/*
 * A batch system sets the limit on the job's cgroup, some levels above the process's. In a container the inner levels
 * may be missing, and the root is the container's.
 */
static void cgroup_find_limit(struct journal_memory_limits *limits, const char *groups, const char *controller,
                              const char *root, const char *file)
{
    const char *group = strstr(groups, controller);
    if (!group)
        return;
    group += strlen(controller);
    for (const char *end = strchrnul(group, '\n'); end; end = memrchr(group, '/', end - group)) {
        char path[PATH_MAX], text[32], *rest;
        snprintf(path, sizeof path, "%s%.*s/%s", root, (int)(end - group), group, file);
        file_read_text(path, text, sizeof text);
        uint64_t limit = strtoull(text, &rest, 10);
        struct stat status;
        /* Version 1 writes a huge number for none, and version 2 writes "max". */
        if (rest != text && limit < limits->node && limit <= limits->cgroup && stat(path, &status) == 0) {
            limits->cgroup = limit;
            limits->cgroup_id = status.st_ino;
        }
    }
}

static uint64_t resource_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    return limit.rlim_cur;
}

static void limits_journal(void)
{
    char text[8192];
    file_read_text("/proc/meminfo", text, sizeof text);
    struct journal_memory_limits limits = {.head.kind = JOURNAL_MEMORY_LIMITS,
                                           .node = field_bytes(text, "MemTotal:", UINT64_MAX),
                                           .address_space = resource_limit(RLIMIT_AS),
                                           .allocated = resource_limit(RLIMIT_DATA),
                                           .cgroup = UINT64_MAX};
    text[0] = '\n';
    file_read_text("/proc/self/cgroup", text + 1, sizeof text - 1);
    cgroup_find_limit(&limits, text, "\n0::", "/sys/fs/cgroup", "memory.max");
    cgroup_find_limit(&limits, text, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    process_append(&limits, sizeof limits, NULL);
}

void memory_use_start(void)
{
    limits_journal();
    start_tick = clock_read(process_clock);
    peak_due_kb = 0;
    reading_consider(start_tick);
    check_due = start_tick;
}
