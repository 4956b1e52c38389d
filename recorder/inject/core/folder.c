#include "recorder/inject/core/folder.h"

#include "recorder/common/node_folder.h"
#include "recorder/format/budget.h"
#include "recorder/format/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static char folder[PATH_MAX];        /* copied at start-up, as the program may clear its environment */
static char shared_folder[PATH_MAX]; /* empty unless the other is on the node's own disk */
static char stem[PATH_MAX + 128];

bool folder_load(void)
{
    const char *own = getenv(JOURNAL_FOLDER_VARIABLE), *shared = getenv(NODE_LOCAL_VARIABLE);
    snprintf(folder, sizeof folder, "%s", own ? own : "");
    snprintf(shared_folder, sizeof shared_folder, "%s", shared ? shared : "");
    return folder[0];
}

const char *folder_path(void)
{
    return folder;
}

void folder_prepare(const struct journal_process *identity, uint64_t realtime_ns)
{
    snprintf(stem, sizeof stem, "%s/%s.%u.%" PRIx64, folder, identity->host, identity->pid, realtime_ns);
    if (shared_folder[0])
        node_folder_create(folder, shared_folder);
}

void folder_name_file(char path[JOURNAL_PATH_MAX], struct journal_name name)
{
    if (name.is_numbered)
        snprintf(path, JOURNAL_PATH_MAX, "%s.%u%s%s", stem, name.number, name.suffix,
                 name.is_tail ? JOURNAL_TAIL_SUFFIX : "");
    else
        snprintf(path, JOURNAL_PATH_MAX, "%s%s", stem, name.suffix);
}

void folder_delete_file(struct journal_name name)
{
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, name);
    syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}

int folder_rename_file(struct journal_name old, struct journal_name new)
{
    char old_path[JOURNAL_PATH_MAX], new_path[JOURNAL_PATH_MAX];
    folder_name_file(old_path, old);
    folder_name_file(new_path, new);
    return syscall(SYS_renameat, AT_FDCWD, old_path, AT_FDCWD, new_path) == 0 ? 0 : errno;
}

bool folder_claim(const char *word)
{
    char path[JOURNAL_PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", shared_folder[0] ? shared_folder : folder, word);
    return syscall(SYS_mkdirat, AT_FDCWD, path, 0777) == 0 || errno != EEXIST;
}
