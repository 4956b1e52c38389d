/* Preloaded, it refuses the recorder a shared mapping of any file outside /dev/shm, as FUSE with direct_io does. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static long (*next)(long, ...);

static int is_journal(long fd)
{
    char link[32], path[512] = "";
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", (int)fd);
    return readlink(link, path, sizeof path - 1) > 0 && !strstr(path, "/dev/shm/") && !strstr(path, "/memfd:");
}

long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_mmap && words[3] & MAP_SHARED && is_journal(words[4])) {
        errno = ENODEV;
        return -1;
    }
    if (!next)
        next = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
