#include "recorder/common/placement.h"

#include "recorder/common/process_identity.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_SIZE = 1024 };

/* Joins the lists of CPUs in the files NAME of all CPUs or NUMA nodes, each of them once. */
static void lists_read(placement_note *note, enum journal_placement_fact fact, const char *unit, const char *name)
{
    static char lists[32 * 1024];
    char path[128], list[LIST_SIZE];
    snprintf(path, sizeof path, "/sys/devices/system/%s/online", unit);
    system_text_read(path, list, sizeof list);
    const char *last = list + strlen(list);
    while (last > list && last[-1] >= '0' && last[-1] <= '9')
        last--;
    size_t length = 0;
    lists[0] = '\0';
    for (long number = 0, highest = strtol(last, NULL, 10); number <= highest; number++) {
        snprintf(path, sizeof path, "/sys/devices/system/%s/%s%ld/%s", unit, unit, number, name);
        system_text_read(path, list, sizeof list);
        if (!*list || (fact == PLACEMENT_CORES && strtol(list, NULL, 10) != number))
            continue;
        length += snprintf(lists + length, sizeof lists - length, "%s%s", length ? " " : "", list);
        if (length >= sizeof lists)
            return;
    }
    note(fact, lists);
}

struct cgroup_limits {
    char cpus[LIST_SIZE];
    long long thousandths; /* 0 for no limit */
};

static void folder_text_read(const char *folder, const char *name, char *text, size_t capacity)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    system_text_read(path, text, capacity);
}

static void cgroup_read_limit(struct cgroup_limits *limits, const char *folder, bool is_unified)
{
    char quota[64], period[64];
    folder_text_read(folder, is_unified ? "cpu.max" : "cpu.cfs_quota_us", quota, sizeof quota);
    char *rest;
    long long quota_us = strtoll(quota, &rest, 10);
    if (quota_us <= 0 || quota_us > LLONG_MAX / 1000)
        return;
    if (!is_unified)
        folder_text_read(folder, "cpu.cfs_period_us", rest = period, sizeof period);
    long long period_us = strtoll(rest, NULL, 10);
    if (period_us > 0 && (!limits->thousandths || quota_us * 1000 / period_us < limits->thousandths))
        limits->thousandths = quota_us * 1000 / period_us;
}

/* A limit may be set on any ancestor, and a container may show its own cgroup as the root. */
static void cgroup_read(struct cgroup_limits *limits, const char *controllers, const char *path)
{
    bool is_unified = !*controllers, is_cpuset = strcmp(controllers, "cpuset") == 0;
    bool is_cpu = strcmp(controllers, "cpu") == 0 || strstr(controllers, "cpu,") || strstr(controllers, ",cpu");
    char folder[PATH_MAX];
    size_t root = snprintf(folder, sizeof folder, "/sys/fs/cgroup%s", is_unified ? "" : is_cpuset ? "/cpuset" : "/cpu");
    snprintf(folder + root, sizeof folder - root, "%s", strcmp(path, "/") == 0 ? "" : path);
    for (char *end = strchr(folder, '\0'); end; end = strrchr(folder + root, '/')) {
        *end = '\0';
        if ((is_unified || is_cpuset) && !*limits->cpus)
            folder_text_read(folder, is_unified ? "cpuset.cpus.effective" : "cpuset.effective_cpus", limits->cpus,
                             sizeof limits->cpus);
        if (is_unified || is_cpu)
            cgroup_read_limit(limits, folder, is_unified);
    }
}

static void cgroups_read(placement_note *note)
{
    static char lines[8 * 1024];
    struct cgroup_limits limits = {0};
    system_text_read("/proc/self/cgroup", lines, sizeof lines);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line)
            cgroup_read(&limits, controllers, line);
    }
    if (strlen(limits.cpus) + 2 < sizeof limits.cpus)
        note(PLACEMENT_JOB_CPUS, limits.cpus);
    char limit[32];
    snprintf(limit, sizeof limit, "%lld", limits.thousandths);
    note(PLACEMENT_CPU_LIMIT, limits.thousandths ? limit : "");
}

/* Slurm comes last, because the others may have started their daemons through it. */
static const char *launcher_name(void)
{
    return getenv("OMPI_COMM_WORLD_RANK") ? "openmpi"
           : getenv("I_MPI_HYDRA_UUID")   ? "intelmpi"
           : getenv("MPI_LOCALRANKID")    ? "hydra"
           : getenv("SLURM_STEP_ID")      ? "slurm"
                                          : "";
}

void placement_read(bool is_rank, placement_note *note)
{
    lists_read(note, PLACEMENT_CORES, "cpu", "topology/thread_siblings_list");
    lists_read(note, PLACEMENT_NUMA, "node", "cpulist");
    cgroups_read(note);
    note(PLACEMENT_LAUNCHER, is_rank ? launcher_name() : "");
}
