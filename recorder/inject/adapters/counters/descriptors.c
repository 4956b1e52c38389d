#include "recorder/inject/adapters/counters/descriptors.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool sentinel_open(struct sentinel *sentinel)
{
    int fd = memfd_create("tracerec", MFD_CLOEXEC);
    if (fd < 0)
        return false;
    /* Were a standard stream closed, the program's output would land in it. */
    struct stat status = {0};
    sentinel->fd = fcntl(fd, F_DUPFD_CLOEXEC, fd > STDERR_FILENO ? fd : STDERR_FILENO + 1);
    fstat(fd, &status);
    close(fd);
    sentinel->device = status.st_dev;
    sentinel->inode = status.st_ino;
    return sentinel->fd >= 0;
}

bool sentinel_is_open(const struct sentinel *sentinel)
{
    struct stat status;
    return syscall(SYS_fstat, sentinel->fd, &status) == 0 && status.st_dev == sentinel->device &&
           status.st_ino == sentinel->inode;
}

void sentinel_close(const struct sentinel *sentinel)
{
    if (sentinel_is_open(sentinel))
        close(sentinel->fd);
}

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
