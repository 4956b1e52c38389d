#include "recorder/inject/core/space.h"

#include "recorder/format/launch.h"
#include "recorder/inject/core/adapter.h"
#include "recorder/inject/core/folder.h"
#include "recorder/inject/support/warning.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/vfs.h>

enum { MEGABYTE = 1000 * 1000, SCARCITY_DIVISOR = 4 };
/* The program may have output of its own for the same disk, so we leave it a part, up to a fixed size. */
enum { HEADROOM_DIVISOR = 10, HEADROOM_MAX = 256 * MEGABYTE };
/* Growth is worth a warning from this size on, if it would fill so many gigabytes in an hour. */
enum { GROWTH_SIZE_MIN = 20 * MEGABYTE, GROWTH_PER_HOUR_MIN = 10 };

static uint64_t job_limit = UINT64_MAX;
static _Atomic uint64_t share = UINT64_MAX;
static _Atomic uint64_t used;
static _Atomic uint64_t written;
static uint64_t start_ns;

void space_load(void)
{
    const char *limit = getenv(MAX_SIZE_VARIABLE);
    if (limit)
        share = job_limit = strtoull(limit, NULL, 10);
    start_ns = clock_read_ns(CLOCK_MONOTONIC);
}

void space_divide(uint32_t rank_count)
{
    share = job_limit / rank_count;
}

static int disk_check_room(size_t size)
{
    struct statfs disk;
    if (statfs(folder_path(), &disk) != 0 || disk.f_blocks == 0)
        return 0;
    uint64_t headroom = MIN(disk.f_blocks * disk.f_bsize / HEADROOM_DIVISOR, HEADROOM_MAX);
    return disk.f_bavail * disk.f_bsize < size + headroom ? ENOSPC : 0;
}

/* Whoever has set a limit has thought of it. */
void space_review_growth(size_t size)
{
    uint64_t bytes = atomic_fetch_add(&written, size) + size;
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (bytes < GROWTH_SIZE_MIN || job_limit != UINT64_MAX)
        return;
    uint64_t gigabytes_per_hour = bytes * 3600 / (clock_read_ns(CLOCK_MONOTONIC) - start_ns);
    if (gigabytes_per_hour >= GROWTH_PER_HOUR_MIN && !atomic_flag_test_and_set(&has_warned) && folder_claim("growth"))
        warning_print("its journals have reached %lu MB, and grow by %lu GB an hour. --max-size sets a limit. For "
                      "fewer events, use --no-pthreads if locks are busy, or --filter for instrumented functions.",
                      bytes / MEGABYTE, gigabytes_per_hour);
}

bool space_is_scarce(size_t size)
{
    return used + size > share / SCARCITY_DIVISOR;
}

int space_claim(size_t size)
{
    int error = atomic_fetch_add(&used, size) + size > share ? JOURNAL_STOP_AT_MAX_SIZE : disk_check_room(size);
    if (error)
        used -= size;
    return error;
}

void space_return(size_t size)
{
    used -= size;
}
