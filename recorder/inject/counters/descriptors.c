#include "recorder/inject/counters/descriptors.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void descriptors_plug(struct plugs *plugs)
{
    plugs->count = 0;
    int fd;
    while ((fd = open("/", O_PATH | O_CLOEXEC)) >= 0 && fd < LOW_DESCRIPTOR_COUNT)
        plugs->fds[plugs->count++] = fd;
    if (fd >= 0)
        close(fd);
}

void descriptors_unplug(const struct plugs *plugs, int last)
{
    for (int i = 0; i < plugs->count; i++)
        close(plugs->fds[i]);
    for (int fd = LOW_DESCRIPTOR_COUNT; fd <= last; fd++) {
        char path[32], target[32] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof target - 1) > 0 && strcmp(target, "anon_inode:[perf_event]") == 0)
            fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
}
