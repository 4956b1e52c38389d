#include "recorder/launcher/diagnosis.h"

#include "recorder/common/report.h"
#include "recorder/finisher/symbols/program_file.h"

#include <sys/stat.h>

/* Returns what keeps the recorder out of a program, or NULL. */
static const char *program_find_obstacle(const char *path)
{
    struct stat status;
    if (program_traits(path) & PROGRAM_IS_STATIC)
        return "is statically linked, so no library can be preloaded into it. Link it dynamically.";
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & (S_ISUID | S_ISGID))
        return "is set-user-ID or set-group-ID, so the loader ignores LD_PRELOAD. Run a plain copy.";
    return NULL;
}

bool diagnosis_report(char **words)
{
    for (; *words; words++) {
        /* mpirun looks in the current folder too. */
        g_autofree char *found = g_find_program_in_path(*words);
        const char *path = found ? found : *words;
        const char *obstacle = g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? program_find_obstacle(path) : NULL;
        if (obstacle) {
            report("no MPI call was recorded: %s %s", *words, obstacle);
            return true;
        }
    }
    return false;
}
