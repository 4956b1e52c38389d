#include "analyzer/support/eviction.h"

#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "analyzer/support/memory.h"

/* However tight the limit, the analysis needs some pages at once to get anywhere. */
enum { MICROSECONDS_BETWEEN_LOOKS = 500, LEAST_WORKING_SET = 16 << 20 };

static struct {
    void *mapping;
    size_t size, threshold, working_set;
    int file, statistics;
} eviction;

struct resident_set {
    size_t all, of_files;
};

static struct resident_set resident_set_measure(void)
{
    char text[128] = "", *rest;
    if (pread(eviction.statistics, text, sizeof text - 1, 0) < 0)
        return (struct resident_set){0};
    g_ascii_strtoull(text, &rest, 10);
    size_t all = g_ascii_strtoull(rest, &rest, 10), of_files = g_ascii_strtoull(rest, NULL, 10);
    return (struct resident_set){all * getpagesize(), of_files * getpagesize()};
}

/* Since Linux 6.12, a thread that asks for short time slices gets a busy core as soon as it wakes. */
static void short_slices_request(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } wish = {sizeof wish, sched_getscheduler(0), .nice = getpriority(PRIO_PROCESS, 0), .runtime = 100000};
    syscall(SYS_sched_setattr, 0, &wish, 0);
}

/* Unlike MADV_DONTNEED, this holds up the threads that would meanwhile fetch pages faster than it gives them back. */
static void mapping_renew(void)
{
    if (mmap(eviction.mapping, eviction.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, eviction.file, 0) ==
        MAP_FAILED)
        memory_exhausted(getpagesize());
    madvise(eviction.mapping, eviction.size, MADV_DONTDUMP);
}

static _Noreturn void *eviction_run(G_GNUC_UNUSED void *data)
{
    short_slices_request();
    for (;;) {
        g_usleep(MICROSECONDS_BETWEEN_LOOKS);
        struct resident_set resident = resident_set_measure();
        if (resident.all > eviction.threshold && resident.of_files > eviction.working_set)
            mapping_renew();
    }
}

void eviction_start(int file, void *mapping, size_t size, size_t resident_limit)
{
    eviction.file = file;
    eviction.mapping = mapping;
    eviction.size = size;
    eviction.statistics = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    eviction.threshold = resident_limit / 4 * 3;
    eviction.working_set = resident_set_measure().of_files + MAX(LEAST_WORKING_SET, resident_limit / 8);
    pthread_t thread;
    if (pthread_create(&thread, NULL, eviction_run, NULL) == 0)
        pthread_detach(thread);
}
