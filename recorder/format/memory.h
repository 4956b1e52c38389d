/* The part of a process file that concerns the process's memory. All sizes are bytes. */
#pragma once

#include "recorder/format/journal.h"

enum { JOURNAL_MEMORY = 18, JOURNAL_MEMORY_LIMITS = 19 };

struct journal_memory {
    struct journal_head head;
    uint32_t unused;
    uint64_t time;
    uint64_t resident;
    uint64_t peak_resident;
    uint64_t anonymous; /* resident or swapped out, and neither shared memory nor a file's */
    uint64_t shared;    /* resident shared memory */
    uint64_t allocated; /* writable private mappings, touched or not: what `ulimit -d` counts */
    uint64_t peak_address_space;
    uint64_t node_available; /* UINT64_MAX if it is not known */
};

/* A limit that is not set or not known is UINT64_MAX. */
struct journal_memory_limits {
    struct journal_head head;
    uint32_t unused;
    uint64_t node;
    uint64_t address_space;
    uint64_t allocated;
    uint64_t cgroup;    /* the lowest of the process's cgroup and those above it */
    uint64_t cgroup_id; /* the inode of the file that has this limit */
};
