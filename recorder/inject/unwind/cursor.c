#include "recorder/inject/unwind/cursor.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

bool memory_is_trusted;

/* The kernel reads the set before it rejects the operation, so the error tells, and nothing changes. */
bool address_is_readable(uintptr_t address)
{
    enum { NO_OPERATION = -1 };
    return memory_is_trusted ||
           (syscall(SYS_rt_sigprocmask, NO_OPERATION, address, NULL, sizeof(uint64_t)) != 0 && errno == EINVAL);
}

bool cursor_read(struct cursor *cursor, uintptr_t address, uintptr_t *value)
{
    if (address % sizeof *value != 0 || address < PAGE_BYTES)
        return false;
    if (address / PAGE_BYTES != cursor->readable_page && !address_is_readable(address))
        return false;
    cursor->readable_page = address / PAGE_BYTES;
    *value = *(const uintptr_t *)address;
    if (cursor->checks)
        stack_checks_add(cursor->checks, (const uintptr_t *)address);
    return true;
}
