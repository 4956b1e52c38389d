#include "recorder/finisher/journal/last_seen.h"

#include "recorder/common/process_identity.h"

#include <string.h>

struct sighting {
    uint64_t birth; /* 0 for a child that has ended, whose id cannot have been reused */
    uint64_t monotonic_us;
};

static char *sighting_path(const char *journal, const char *host, uint32_t pid)
{
    return g_strdup_printf("%s/%s.%u.seen", journal, host, pid);
}

/* A failure only makes a hang look shorter, and patan says "at least". */
void last_seen_write(const char *journal, uint32_t pid)
{
    g_autofree char *path = sighting_path(journal, g_get_host_name(), pid);
    struct sighting sighting = {process_birth_read(pid), g_get_monotonic_time()};
    g_file_set_contents(path, (const char *)&sighting, sizeof sighting, NULL);
}

void last_seen_write_all(const char *journal, const char *folder)
{
    g_autofree char *prefix = g_strconcat(g_get_host_name(), ".", NULL);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, prefix) || !g_str_has_suffix(name, JOURNAL_PROCESS_SUFFIX))
            continue;
        uint32_t pid = g_ascii_strtoull(name + strlen(prefix), NULL, 10);
        if (process_birth_read(pid))
            last_seen_write(journal, pid);
    }
}

void last_seen_read(struct process *process, const char *journal)
{
    if (!process->identity || process->exit)
        return;
    g_autofree char *path = sighting_path(journal, process->identity->host, process->identity->pid);
    g_autofree struct sighting *sighting = NULL;
    size_t size = 0;
    if (g_file_get_contents(path, (char **)&sighting, &size, NULL) && size == sizeof *sighting &&
        (!sighting->birth || sighting->birth == process->identity->birth))
        process->seen_ns = sighting->monotonic_us * 1000;
}

uint64_t last_seen_time(const struct process *process)
{
    const struct journal_anchor *anchor = process->anchors.last;
    uint64_t time = clock_convert(&process->clock, anchor->time) +
                    (MAX(process->seen_ns, anchor->monotonic_ns) - anchor->monotonic_ns);
    for (guint i = 0; i < process->memory->len; i++)
        time = MAX(time, clock_convert(&process->clock, ((struct journal_memory *)process->memory->pdata[i])->time));
    return time;
}
