#include "recorder/inject/core/space.h"

#include "recorder/format/budget.h"
#include "recorder/format/launch.h"
#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/folder.h"
#include "recorder/inject/support/lock.h"
#include "recorder/inject/support/warning.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/vfs.h>

enum { MEGABYTE = 1000 * 1000, SCARCITY_DIVISOR = 4 };
/* The program may have output of its own for the same disk, so we leave it a part, up to a fixed size. */
enum { HEADROOM_DIVISOR = 10, HEADROOM_MAX = 256 * MEGABYTE };
/* Growth is worth a warning if the job would fill so many gigabytes in an hour. */
enum { GROWTH_PER_HOUR_MIN = 10 };
/* It is measured until a process has written so much, or for so long. */
enum { PERIOD_BYTES = 20 * MEGABYTE, PERIOD_SECONDS = 20 };

static uint64_t job_limit = UINT64_MAX, budget = UINT64_MAX;
static _Atomic uint32_t job_size = 1;
static _Atomic uint64_t share = UINT64_MAX;
static _Atomic uint64_t used;
static _Atomic uint64_t written;

/* The present period over which growth is measured. */
static struct lock period_lock;
static uint64_t period_start_ns, period_start_bytes;

void space_load(void)
{
    const char *limit = getenv(MAX_SIZE_VARIABLE);
    if (limit)
        share = job_limit = strtoull(limit, NULL, 10);
    if ((limit = getenv(BUDGET_VARIABLE)))
        budget = strtoull(limit, NULL, 10);
    period_start_ns = clock_read_ns(CLOCK_MONOTONIC);
}

void space_leave_to_parent(void)
{
    period_lock = (struct lock){0};
    if (budget != UINT64_MAX)
        used = 0;
}

uint64_t space_budget(void)
{
    return budget;
}

uint64_t space_used(void)
{
    return used;
}

void space_divide(uint32_t rank_count)
{
    share = job_limit / rank_count;
    job_size = rank_count;
}

static int disk_check_room(size_t size)
{
    struct statfs disk;
    if (statfs(folder_path(), &disk) != 0 || disk.f_blocks == 0)
        return 0;
    uint64_t headroom = MIN(disk.f_blocks * disk.f_bsize / HEADROOM_DIVISOR, HEADROOM_MAX);
    return disk.f_bavail * disk.f_bsize < size + headroom ? ENOSPC : 0;
}

static void growth_warn(uint64_t gigabytes_per_hour)
{
    char ranks[64] = "";
    if (job_size > 1)
        snprintf(ranks, sizeof ranks, ", if its %u ranks are like this one", job_size);
    warning_print("the job's journals grow by %lu GB an hour%s. With --budget 200MB, each process would stay within "
                  "that, however long it runs.",
                  gigabytes_per_hour, ranks);
}

/* Whoever has set a limit has thought of it. */
void space_review_growth(size_t size)
{
    uint64_t bytes = atomic_fetch_add(&written, size) + size;
    if (job_limit != UINT64_MAX || budget != UINT64_MAX || !lock_try(&period_lock))
        return;
    uint64_t now = clock_read_ns(CLOCK_MONOTONIC), elapsed_ns = now - period_start_ns;
    uint64_t growth = MAX(bytes, period_start_bytes) - period_start_bytes;
    if (growth >= PERIOD_BYTES || elapsed_ns >= PERIOD_SECONDS * 1000000000ULL) {
        uint64_t gigabytes_per_hour = (uint64_t)((double)growth * job_size * 3600 / (double)elapsed_ns);
        /* The little that each of many ranks writes as it starts says nothing of the run. */
        if (gigabytes_per_hour >= GROWTH_PER_HOUR_MIN && (growth >= PERIOD_BYTES || period_start_bytes > 0)) {
            if (folder_claim("growth"))
                growth_warn(gigabytes_per_hour);
            return; /* with the lock, for there is no more to say */
        }
        period_start_ns = now;
        period_start_bytes = bytes;
    }
    lock_release(&period_lock);
}

bool space_is_scarce(size_t size)
{
    return used + size > share / SCARCITY_DIVISOR;
}

int space_claim(size_t size)
{
    uint64_t total = atomic_fetch_add(&used, size) + size;
    int error = total > share    ? JOURNAL_STOP_AT_MAX_SIZE
                : total > budget ? JOURNAL_STOP_AT_BUDGET
                                 : disk_check_room(size);
    if (error)
        used -= size;
    return error;
}

void space_return(size_t size)
{
    used -= size;
}
