#include "recorder/inject/core/space.h"

#include "recorder/journal_launch.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/vfs.h>

/* The program may have output of its own for the same disk, so we leave it a part, up to a fixed size. */
enum { HEADROOM_DIVISOR = 10, HEADROOM_MAX = 256 * 1000 * 1000 };

static uint64_t job_limit = UINT64_MAX;
static _Atomic uint64_t share = UINT64_MAX;
static _Atomic uint64_t used;

void space_load(void)
{
    const char *limit = getenv(MAX_SIZE_VARIABLE);
    if (limit)
        share = job_limit = strtoull(limit, NULL, 10);
}

void space_divide(uint32_t rank_count)
{
    share = job_limit / rank_count;
}

static int disk_check_room(const struct file *file, size_t size)
{
    struct statfs disk;
    if (fstatfs(file->fd, &disk) != 0 || disk.f_blocks == 0)
        return 0;
    uint64_t headroom = MIN(disk.f_blocks * disk.f_bsize / HEADROOM_DIVISOR, HEADROOM_MAX);
    return disk.f_bavail * disk.f_bsize < size + headroom ? ENOSPC : 0;
}

int space_claim_window(const struct file *file, size_t size)
{
    used += size;
    return disk_check_room(file, size);
}

int space_claim(const struct file *file, size_t size)
{
    used += size;
    return used > share ? JOURNAL_STOP_AT_MAX_SIZE : disk_check_room(file, size);
}
