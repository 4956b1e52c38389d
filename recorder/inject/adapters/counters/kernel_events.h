/*
 * One thread's counters among the kernel's generic events, such as perf::CYCLES. They need no PAPI, which has none of
 * them on a processor that is newer than its tables.
 */
#pragma once

#include "recorder/format/counters.h"

#include <stdbool.h>

/* All zeros is an empty group. */
struct kernel_group {
    uint32_t count;
    struct kernel_event {
        int fd;
        uint32_t index; /* among the counters that were asked for */
        uint64_t id;
    } members[COUNTERS_MAX];
};

bool kernel_event_exists(const char *name);

/* These return NULL, or the reason for a failure. */

const char *kernel_group_add(struct kernel_group *group, const char *name, uint32_t index);
const char *kernel_group_start(const struct kernel_group *group);
/* Stores each member's value at its index. */
const char *kernel_group_read(const struct kernel_group *group, uint64_t *values);

void kernel_group_close(struct kernel_group *group);
