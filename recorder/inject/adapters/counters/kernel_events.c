#include "recorder/inject/adapters/counters/kernel_events.h"

#include "recorder/inject/adapters/counters/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PREFIX "perf::"
#define CLOSED "the program closed the descriptors that it is read from"

#define CACHE(cache, operation, result)                                                         \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 | \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* With the names that perf and PAPI give them. */
static const struct generic_event {
    const char *name;
    uint32_t type;
    uint64_t config;
} events[] = {
    {"CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"CPU-CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"REF-CYCLES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"CACHE-REFERENCES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"CACHE-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"BRANCHES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"BRANCH-INSTRUCTIONS", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"BRANCH-MISSES", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"STALLED-CYCLES-FRONTEND", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"STALLED-CYCLES-BACKEND", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    {"L1-DCACHE-LOADS", CACHE(L1D, READ, ACCESS)},
    {"L1-DCACHE-LOAD-MISSES", CACHE(L1D, READ, MISS)},
    {"LLC-LOADS", CACHE(LL, READ, ACCESS)},
    {"LLC-LOAD-MISSES", CACHE(LL, READ, MISS)},
    {"DTLB-LOAD-MISSES", CACHE(DTLB, READ, MISS)},
    {"TASK-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"CPU-CLOCK", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"PAGE-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"MINOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"MAJOR-FAULTS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"CONTEXT-SWITCHES", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"CPU-MIGRATIONS", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
};

/* As in PAPI, ":u" and ":k" choose user mode and the kernel. An event with another modifier is left to PAPI. */
static bool modes_parse(const char *modifiers, struct perf_event_attr *attributes)
{
    bool is_in_kernel =
        attributes->type == PERF_TYPE_SOFTWARE &&
        (attributes->config == PERF_COUNT_SW_CONTEXT_SWITCHES || attributes->config == PERF_COUNT_SW_CPU_MIGRATIONS);
    bool counts_user = !*modifiers, counts_kernel = !*modifiers && is_in_kernel;
    while (modifiers[0] == ':' && (modifiers[1] == 'u' || modifiers[1] == 'k')) {
        bool has_value = modifiers[2] == '=' && (modifiers[3] == '0' || modifiers[3] == '1');
        *(modifiers[1] == 'u' ? &counts_user : &counts_kernel) = !has_value || modifiers[3] == '1';
        modifiers += has_value ? 4 : 2;
    }
    attributes->exclude_user = !counts_user && counts_kernel;
    attributes->exclude_kernel = !counts_kernel;
    return !*modifiers;
}

static bool event_parse(const char *name, struct perf_event_attr *attributes)
{
    if (strncmp(name, PREFIX, strlen(PREFIX)) != 0)
        return false;
    name += strlen(PREFIX);
    size_t length = strcspn(name, ":");
    for (const struct generic_event *event = events; event < events + sizeof events / sizeof *events; event++) {
        *attributes = (struct perf_event_attr){.type = event->type,
                                               .size = sizeof *attributes,
                                               .config = event->config,
                                               .exclude_hv = true,
                                               .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                              PERF_FORMAT_TOTAL_TIME_RUNNING};
        if (strlen(event->name) == length && strncmp(name, event->name, length) == 0)
            return modes_parse(name + length, attributes);
    }
    return false;
}

bool kernel_event_exists(const char *name)
{
    return event_parse(name, &(struct perf_event_attr){0});
}

static const char *error_explain(int error, const struct kernel_group *group)
{
    if (error == EACCES || error == EPERM || error == ENOSYS)
        return "the kernel does not permit it. See /proc/sys/kernel/perf_event_paranoid, and a container's seccomp "
               "profile";
    if (error == EMFILE)
        return "the process has too many open files. Raise ulimit -n";
    return group->count > 0 && (error == EINVAL || error == ENOSPC)
               ? "it does not fit beside the counters before it. Record it in another run"
               : "this machine cannot count it. Virtual machines often have no hardware counters";
}

const char *kernel_group_add(struct kernel_group *group, const char *name, uint32_t index)
{
    struct perf_event_attr attributes;
    event_parse(name, &attributes);
    attributes.disabled = attributes.pinned = group->count == 0;
    int opened = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, group->count ? group->members[0].fd : -1,
                              PERF_FLAG_FD_CLOEXEC);
    if (opened < 0)
        return error_explain(errno, group);
    struct kernel_event event = {fcntl(opened, F_DUPFD_CLOEXEC, LOW_DESCRIPTOR_COUNT), .index = index};
    close(opened);
    if (event.fd < 0)
        return error_explain(EMFILE, group);
    ioctl(event.fd, PERF_EVENT_IOC_ID, &event.id);
    group->members[group->count++] = event;
    return NULL;
}

const char *kernel_group_start(const struct kernel_group *group)
{
    return group->count && ioctl(group->members[0].fd, PERF_EVENT_IOC_ENABLE, 0) != 0 ? error_explain(errno, group)
                                                                                      : NULL;
}

/* The program may have closed the descriptor, and opened a file of its own that a read would take bytes from. */
static bool event_is_open(const struct kernel_event *event)
{
    uint64_t id;
    return ioctl(event->fd, PERF_EVENT_IOC_ID, &id) == 0 && id == event->id;
}

const char *kernel_group_read(const struct kernel_group *group, uint64_t *values)
{
    struct {
        uint64_t count, time_enabled, time_running, values[COUNTERS_MAX];
    } reading;
    if (!group->count)
        return NULL;
    if (!event_is_open(&group->members[0]))
        return CLOSED;
    if (syscall(SYS_read, group->members[0].fd, &reading, sizeof reading) <= 0 ||
        reading.time_running < reading.time_enabled)
        return "it did not count all the time. Something else has taken the processor's counters, or the cores are of "
               "two kinds";
    if (reading.count != group->count)
        return CLOSED;
    for (uint32_t i = 0; i < group->count; i++)
        values[group->members[i].index] = reading.values[i];
    return NULL;
}

void kernel_group_close(struct kernel_group *group)
{
    while (group->count > 0)
        if (event_is_open(&group->members[--group->count]))
            close(group->members[group->count].fd);
}
