/*
 * A thread that has not slept wanted a core for all the time that it was off the CPU. Otherwise only the kernel's
 * "run delay" tells, and reading that takes a descriptor. So it is read every few milliseconds at most, and less often
 * while it hardly grows.
 */
#include "recorder/inject/adapters/samples/scheduling.h"

#include "recorder/inject/adapters/samples/data.h"
#include "recorder/inject/core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { INTERVAL_NS = 4 * 1000 * 1000, DOUBLINGS_MAX = 4, NOTABLE_PART = 10 };

struct delay_reading {
    const char *path;
    uint64_t delay_ns, time_ns;
};

static int delay_read(void *data)
{
    struct delay_reading *reading = data;
    reading->time_ns = clock_read_ns(CLOCK_MONOTONIC);
    int fd = (int)syscall(SYS_openat, AT_FDCWD, reading->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    char text[80] = "";
    syscall(SYS_read, fd, text, sizeof text - 1);
    syscall(SYS_close, fd);
    const char *second = strchr(text, ' ');
    reading->delay_ns = second ? strtoull(second, NULL, 10) : 0;
    return 0;
}

void scheduling_open(struct scheduling *scheduling)
{
    /* The file may be read by another thread, and /proc may number threads otherwise than this process does. */
    char *end = stpcpy(scheduling->path, "/proc/");
    ssize_t length = readlink("/proc/thread-self", end, sizeof scheduling->path - sizeof "/proc//schedstat");
    stpcpy(end + MAX(length, 0), "/schedstat");
    scheduling->read_at = clock_read_ns(CLOCK_MONOTONIC);
    /* Any other thread has only just started, from nothing. */
    struct delay_reading reading = {scheduling->path, 0, 0};
    if (syscall(SYS_gettid) == getpid())
        descriptors_borrow(delay_read, &reading);
    scheduling->accounted_ns = reading.delay_ns;
}

void scheduling_read(struct scheduling *scheduling)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    /* Some sandboxes count no switches at all. */
    scheduling->has_slept = usage.ru_nvcsw != scheduling->sleep_count || usage.ru_nvcsw + usage.ru_nivcsw == 0;
    uint64_t now = clock_read_ns(CLOCK_MONOTONIC), period = now - scheduling->read_at;
    /* The reading may be a sleep itself, so it had better end a stretch that has one. */
    unsigned doublings = scheduling->has_slept ? scheduling->doublings : DOUBLINGS_MAX;
    if ((scheduling->has_slept || scheduling->asleep_ns) && period >= (uint64_t)INTERVAL_NS << doublings) {
        struct delay_reading reading = {scheduling->path, 0, now};
        descriptors_borrow(delay_read, &reading);
        bool is_notable = (int64_t)(reading.delay_ns - scheduling->accounted_ns) > (int64_t)(period / NOTABLE_PART);
        scheduling->doublings = is_notable ? 0 : MIN(scheduling->doublings + 1, DOUBLINGS_MAX);
        scheduling->delay_ns = reading.delay_ns;
        /* If a helper has read it, this thread slept for as long as that one waited for a core. */
        scheduling->accounted_ns -= reading.delay_ns ? reading.time_ns - now : 0;
        scheduling->read_at = clock_read_ns(CLOCK_MONOTONIC);
        scheduling->has_slept = true;
        getrusage(RUSAGE_THREAD, &usage);
    }
    scheduling->sleep_count = usage.ru_nvcsw;
}

static void stall_journal(struct journal_buffer *file, enum journal_stall_kind kind, uint64_t time, uint64_t ns,
                          uint32_t event_tag)
{
    struct journal_duration record = {.head = {JOURNAL_STALL, kind, 0}, .time = time, .nanoseconds = ns};
    samples_append_duration(file, record, event_tag);
}

static void cpus_journal(struct scheduling *scheduling, struct journal_buffer *file, uint64_t time)
{
    uint64_t now = clock_read_ns(CLOCK_MONOTONIC);
    if (scheduling->cpus_at && now - scheduling->cpus_at < INTERVAL_NS)
        return;
    scheduling->cpus_at = now;
    struct journal_cpus cpus = {.head.kind = JOURNAL_CPUS, .time = time};
    long size = syscall(SYS_sched_getaffinity, 0, sizeof cpus.mask, cpus.mask);
    if (size <= 0 || memcmp(cpus.mask, scheduling->cpus.mask, sizeof cpus.mask) == 0)
        return;
    scheduling->cpus = cpus;
    samples_append(file, &cpus, offsetof(struct journal_cpus, mask) + size);
}

void scheduling_journal(struct scheduling *scheduling, struct journal_buffer *file, uint64_t time, uint64_t off_ns,
                        bool was_computing, uint32_t event_tag)
{
    enum journal_stall_kind with_sleep = was_computing ? JOURNAL_STALL_COMPUTING : JOURNAL_STALL_WITH_SLEEP;
    if (off_ns)
        stall_journal(file, scheduling->has_slept ? with_sleep : JOURNAL_STALL_FOR_CORE, time, off_ns, event_tag);
    *(scheduling->has_slept ? &scheduling->asleep_ns : &scheduling->accounted_ns) += off_ns;
    if (scheduling->delay_ns) {
        int64_t unaccounted = (int64_t)(scheduling->delay_ns - scheduling->accounted_ns);
        if (scheduling->asleep_ns)
            stall_journal(file, JOURNAL_STALL_DELAY, time, MAX(unaccounted, 0), 0);
        scheduling->accounted_ns = scheduling->delay_ns;
        scheduling->delay_ns = scheduling->asleep_ns = 0;
    }
    cpus_journal(scheduling, file, time);
}
