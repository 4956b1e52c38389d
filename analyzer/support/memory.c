#include "analyzer/support/memory.h"

#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "analyzer/support/output_file.h"

/* A limit binds all the cgroups beneath it. In a container the hierarchy's top is the container's own cgroup. */
static size_t cgroup_limit(const char *root, const char *hierarchy, const char *cgroup, const char *name)
{
    size_t least = SIZE_MAX;
    g_autofree char *folder = g_strconcat(cgroup, "/", NULL);
    for (char *end; (end = strrchr(folder, '/'));) {
        *end = 0;
        g_autofree char *path = g_build_filename(root, "sys/fs/cgroup", hierarchy, folder, name, NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text))
            least = MIN(least, g_ascii_strtoull(text, NULL, 10));
    }
    return least;
}

static size_t cgroups_limit(const char *root)
{
    static const struct {
        const char *controller, *name;
    } limits[] = {{"", "memory.max"}, {"", "memory.high"}, {"memory", "memory.limit_in_bytes"}};
    size_t least = SIZE_MAX;
    g_autofree char *path = g_build_filename(root, "proc/self/cgroup", NULL);
    g_autofree char *text = NULL;
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        for (size_t i = 0; g_strv_length(fields) == 3 && i < G_N_ELEMENTS(limits); i++)
            if (g_str_equal(fields[1], limits[i].controller)) {
                size_t limit = cgroup_limit(root, fields[1], fields[2], limits[i].name);
                least = MIN(least, limit);
            }
    }
    return least;
}

/* `ulimit -v` is left out: it counts a mapped file like memory, so a temporary file cannot help to meet it. */
size_t memory_allowed(const char *root, unsigned processes)
{
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * getpagesize(), cgroups = cgroups_limit(root);
    struct rlimit data;
    getrlimit(RLIMIT_DATA, &data);
    return MIN(MIN(machine, cgroups) / processes, data.rlim_cur);
}

void memory_exhausted(size_t needed)
{
    /* Of several threads, only the first speaks. */
    flockfile(stderr);
    fprintf(stderr, "patan: out of memory (%zu more bytes needed); use a machine or a limit (ulimit -v) with more\n",
            needed);
    output_abandon();
    _exit(EXIT_FAILURE);
}
