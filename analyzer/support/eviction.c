#include "analyzer/support/eviction.h"

#include <fcntl.h>
#include <glib.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* However tight the limit, the analysis needs some pages at once to get anywhere. */
enum { MICROSECONDS_BETWEEN_LOOKS = 1000, LEAST_WORKING_SET = 16 << 20 };

static struct {
    void *mapping;
    size_t size, threshold, working_set;
    int statistics;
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

static _Noreturn void *eviction_run(G_GNUC_UNUSED void *data)
{
    for (;;) {
        g_usleep(MICROSECONDS_BETWEEN_LOOKS);
        struct resident_set resident = resident_set_measure();
        if (resident.all > eviction.threshold && resident.of_files > eviction.working_set)
            madvise(eviction.mapping, eviction.size, MADV_DONTNEED);
    }
}

void eviction_start(void *mapping, size_t size, size_t resident_limit)
{
    eviction.mapping = mapping;
    eviction.size = size;
    eviction.statistics = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    eviction.threshold = resident_limit / 4 * 3;
    eviction.working_set = resident_set_measure().of_files + MAX(LEAST_WORKING_SET, resident_limit / 8);
    pthread_t thread;
    if (pthread_create(&thread, NULL, eviction_run, NULL) == 0)
        pthread_detach(thread);
}
