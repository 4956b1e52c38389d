/* A function, loop or construct, and what the analysis has to know of it. */
#pragma once

#include <string.h>

#include "analyzer/catalog/base_metrics.h"
#include "analyzer/model/device_records.h"

enum region_role {
    ROLE_PLAIN,
    ROLE_LOOP,
    ROLE_INLINED,
    ROLE_OFF_CPU,
    ROLE_ANNOTATION,
    ROLE_FILE,
    ROLE_DEVICE_CALL,
    ROLE_DEVICE_DATA, /* A construct that keeps data on a device while its body runs on the host. */
    ROLE_PROBE,
    ROLE_COMPLETION, /* Wait or Test: its kind of time depends on what it completes. */
    ROLE_INIT,
    ROLE_FINALIZE,
    ROLE_WINDOW_POST,
    ROLE_WINDOW_START,
    ROLE_WINDOW_COMPLETE,
    ROLE_WINDOW_WAIT,
    ROLE_PARALLEL,
    ROLE_SINGLE,
    ROLE_TEAM_BARRIER,
    ROLE_TASK,
    ROLE_TASKWAIT,
    ROLE_TASKGROUP,
    ROLE_CONDITION_WAIT,
    ROLE_CONDITION_SIGNAL,
    ROLE_THREAD_BARRIER,
    ROLE_SPIN,        /* A pool's thread waits, and no call of another thread ends that. */
    ROLE_PLACEHOLDER, /* Stands for a call path that only another location knows, until the teams are attached. */
    ROLE_PROGRAM
};

struct region {
    const char *name;
    const char *file; /* Or NULL. */
    uint32_t line;
    enum base_metric kind;
    enum region_role role;
    patan_paradigm paradigm; /* Unless the kind is of MPI or the overhead. */
    enum device_action device_action;
    bool may_block;
    bool untied;
    bool is_system; /* Of the C library or a language's runtime, and so nothing that a user would change. */
};

static inline bool region_is_part_of_caller(const struct region *region)
{
    return region->role == ROLE_LOOP || region->role == ROLE_INLINED;
}

static inline bool region_is_blocking_send(const struct region *region)
{
    return region->kind == METRIC_MPI_POINT2POINT && region->may_block && strcasestr(region->name, "send") &&
           !strcasestr(region->name, "recv");
}
