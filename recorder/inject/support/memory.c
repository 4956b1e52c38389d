#include "recorder/inject/support/memory.h"

#include "recorder/inject/arch/registers.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LIMIT_DIVISOR = 32, SHARE_MIN = 16 << 20, SCARCITY_DIVISOR = 8 };

static _Atomic uint64_t used;

static uint64_t share_find(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &limit);
    return MAX(limit.rlim_cur / LIMIT_DIVISOR, SHARE_MIN);
}

static void *memory_take(size_t size, int flags, int fd)
{
    size = roundup(size, (size_t)getpagesize());
    errno = ENOMEM;
    void *mapping = atomic_fetch_add(&used, size) + size > share_find()
                        ? MAP_FAILED
                        : (void *)syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0L);
    if (mapping != MAP_FAILED)
        return mapping;
    used -= size;
    return NULL;
}

void *memory_map(size_t size)
{
    return memory_take(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

void *memory_map_file(size_t size, int fd)
{
    return memory_take(size, MAP_SHARED, fd);
}

void memory_unmap(void *mapping, size_t size)
{
    if (mapping && syscall(SYS_munmap, mapping, size) == 0)
        used -= roundup(size, (size_t)getpagesize());
}

void memory_touch(void *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += PAGE_BYTES)
        atomic_fetch_or((volatile atomic_uchar *)start + offset, 0);
}

bool memory_is_scarce(void)
{
    return used > share_find() / SCARCITY_DIVISOR;
}
