#include "recorder/inject/core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool file_is_ours(const struct file *file)
{
    struct stat status;
    return syscall(SYS_fstat, file->fd, &status) == 0 && status.st_dev == file->device && status.st_ino == file->inode;
}

/* Going past `ulimit -f` would kill the program with SIGXFSZ. */
static bool size_is_allowed(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

/* Takes the result of the call that opened it. */
static int file_adopt(struct file *file, int fd)
{
    if (fd < 0)
        return errno;

    /* Were a standard stream closed, the program's output would land in our file. */
    file->fd = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, fd > STDERR_FILENO ? fd : STDERR_FILENO + 1);
    struct stat status = {0};
    int error = file->fd < 0 || syscall(SYS_fstat, fd, &status) != 0 ? errno : 0;
    syscall(SYS_close, fd);
    file->device = status.st_dev;
    file->inode = status.st_ino;
    return error;
}

int file_create(struct file *file, const char *path)
{
    return file_adopt(file, (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, 0666));
}

int file_create_anonymous(struct file *file)
{
    return file_adopt(file, memfd_create("tracerec", MFD_CLOEXEC));
}

int file_reopen(struct file *file, const char *path)
{
    return file_adopt(file, (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC));
}

int file_map(const struct file *file, size_t size, void **mapping)
{
    int error = size_is_allowed(size) ? posix_fallocate(file->fd, 0, size) : EFBIG;
    if (error)
        return error;
    *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->fd, 0);
    return *mapping == MAP_FAILED ? errno : 0;
}

int file_write(const struct file *file, const void *data, size_t size, uint64_t offset)
{
    if (!file_is_ours(file))
        return EBADF;
    if (!size_is_allowed(offset + size))
        return EFBIG;
    for (size_t done = 0; done < size;) {
        ssize_t written = syscall(SYS_pwrite64, file->fd, (const char *)data + done, size - done, offset + done);
        if (written > 0)
            done += written;
        else if (written == 0 || errno != EINTR)
            return written == 0 ? EIO : errno;
    }
    return 0;
}

void file_close(const struct file *file)
{
    if (file_is_ours(file))
        syscall(SYS_close, file->fd);
}
