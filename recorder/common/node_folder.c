#include "recorder/common/node_folder.h"

#include "recorder/format/launch.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void marker_create(const char *folder)
{
    char host[HOST_NAME_MAX + 1] = "", path[PATH_MAX];
    gethostname(host, sizeof host - 1);
    snprintf(path, sizeof path, "%s/%s.%d" NODE_MARKER_SUFFIX, folder, host, getpid());
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd >= 0)
        close(fd);
}

void node_folder_mark(const char *folder, const char *shared)
{
    marker_create(folder);
    marker_create(shared);
}

void node_folder_create(const char *folder, const char *shared)
{
    char parent[PATH_MAX];
    for (const char *slash = folder; (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - folder), folder);
        mkdir(parent, 0777);
    }
    if (mkdir(folder, 0777) == 0)
        node_folder_mark(folder, shared);
}
