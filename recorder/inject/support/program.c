#include "recorder/inject/support/program.h"

#include "recorder/format/launch.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Programs whose job is to run others. */
#define STARTERS                                                                                                   \
    "@(sh|?(ba|da|z|k|mk|c|tc|fi)sh|ksh93|busybox|mpirun*|mpiexec*|orterun|orted|prte*|prun|hydra_*|srun|salloc|"  \
    "sbatch|aprun|jsrun|ssh|rsh|env|time|timeout|nice|ionice|chrt|nohup|setsid|stdbuf|taskset|numactl|hwloc-bind|" \
    "unshare|xargs|make|tracerec)"
#define SYSTEM_PATHS "?(/usr)/@(bin|sbin|lib|lib64|libexec)/*"

static bool program_is_named(const char *path)
{
    const char *line = getenv(PROGRAMS_VARIABLE);
    for (const char *end; line && (end = strchr(line, '\n')); line = end + 1)
        if ((size_t)(end - line) == strlen(path) && memcmp(line, path, end - line) == 0)
            return true;
    return false;
}

bool program_is_subject(const char *path)
{
    return fnmatch(STARTERS, basename(path), FNM_EXTMATCH) != 0 &&
           (program_is_named(path) || fnmatch(SYSTEM_PATHS, path, FNM_EXTMATCH) != 0);
}
