#include "recorder/inject/core/file.h"

#include "recorder/inject/core/thread_time.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/support/own_stack.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Older headers lack these. */
enum { SYSTEM_CALL_CLOSE_RANGE = 436, CLOSE_RANGE_IN_COPY = 2 };

static atomic_bool has_threads;

struct loan {
    int (*function)(void *);
    void *argument;
    int error;
};

void descriptors_expect_threads(void)
{
    has_threads = true;
}

/* Its copies of the program's descriptors must be gone when the program runs on, or a close would not be the last. */
static int helper_main(void *data)
{
    struct loan *loan = data;
    syscall(SYSTEM_CALL_CLOSE_RANGE, 0, ~0U, CLOSE_RANGE_IN_COPY);
    loan->error = loan->function(loan->argument);
    thread_time_add_helper();
    return 0;
}

/* Without close_range, which Linux has since 5.9, the helper shares the program's table and gains nothing. */
static bool helper_run(struct loan *loan)
{
    enum { FLAGS = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK | CLONE_UNTRACED };
    _Alignas(max_align_t) char stack[8 * 1024];
    return !process_is_emulated && syscall(SYSTEM_CALL_CLOSE_RANGE, ~0U, ~0U, 0) == 0 &&
           clone(helper_main, stack + sizeof stack, FLAGS, loan) > 0;
}

int descriptors_borrow(int (*function)(void *), void *argument)
{
    struct loan loan = {function, argument, 0};
    if (has_threads && helper_run(&loan))
        return loan.error;
    int error = function(argument);
    return error == EMFILE && helper_run(&loan) ? loan.error : error;
}

/* Going past `ulimit -f` would kill the program with SIGXFSZ. */
static bool size_is_allowed(uint64_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

struct operation {
    const char *path;
    void *data;
    size_t size;
    uint64_t offset;
    bool is_locked;
    bool reads;
    const void *header;
    size_t header_size;
};

static int creation_run(void *data)
{
    struct operation *creation = data;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, creation->path, O_RDWR | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
    if (fd < 0)
        return errno;
    int error = size_is_allowed(creation->size) ? posix_fallocate(fd, 0, (off_t)creation->size) : EFBIG;
    if (error == 0 && creation->is_locked && syscall(SYS_flock, fd, LOCK_EX) != 0)
        error = errno;
    /* File systems differ in how they refuse. */
    if (error == 0 && !(creation->data = memory_map_file(creation->size, fd)))
        error = errno == ENOMEM ? ENOMEM : ENODEV;
    if (error && error != ENODEV)
        syscall(SYS_ftruncate, fd, 0L);
    syscall(SYS_close, fd);
    return error;
}

static int file_create(struct operation creation, void **mapping)
{
    int error = descriptors_borrow(creation_run, &creation);
    *mapping = creation.data;
    return error;
}

int file_create_mapped(const char *path, size_t size, void **mapping)
{
    return file_create((struct operation){.path = path, .size = size}, mapping);
}

int file_create_locked(const char *path, size_t size, void **mapping)
{
    return file_create((struct operation){.path = path, .size = size, .is_locked = true}, mapping);
}

static int empty_creation_run(void *path)
{
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CLOEXEC | O_CREAT, 0666);
    return fd < 0 || syscall(SYS_close, fd) != 0 ? errno : 0;
}

int file_create_empty(const char *path)
{
    return descriptors_borrow(empty_creation_run, (void *)path);
}

static int transfer_run(void *data)
{
    const struct operation *transfer = data;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, transfer->path, (transfer->reads ? O_RDONLY : O_WRONLY) | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int error = 0;
    for (size_t done = 0; done < transfer->size && !error;) {
        ssize_t count = syscall(transfer->reads ? SYS_pread64 : SYS_pwrite64, fd, (char *)transfer->data + done,
                                transfer->size - done, transfer->offset + done);
        if (count > 0)
            done += count;
        else
            error = count == 0 ? EIO : errno;
    }
    if (!error && transfer->header &&
        syscall(SYS_pwrite64, fd, transfer->header, transfer->header_size, 0L) != (long)transfer->header_size)
        error = EIO;
    /* A network file system may report a full disk only now. */
    return syscall(SYS_close, fd) != 0 && !error ? errno : error;
}

int file_write_with_header(const char *path, const void *data, size_t size, uint64_t offset, const void *header,
                           size_t header_size)
{
    struct operation writing = {path, (void *)data, size, offset, .header = header, .header_size = header_size};
    return size_is_allowed(offset + size) ? descriptors_borrow(transfer_run, &writing) : EFBIG;
}

int file_write(const char *path, const void *data, size_t size, uint64_t offset)
{
    return file_write_with_header(path, data, size, offset, NULL, 0);
}

int file_read(const char *path, void *data, size_t size, uint64_t offset)
{
    return descriptors_borrow(transfer_run, &(struct operation){path, data, size, offset, .reads = true});
}

int file_read_borrowed(const char *path, char *text, size_t capacity, size_t *length)
{
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : syscall(SYS_read, fd, text, capacity - 1);
    int error = size < 0 ? errno : 0;
    if (fd >= 0)
        syscall(SYS_close, fd);
    size = error ? 0 : size;
    text[size] = '\0';
    if (length)
        *length = size;
    return error;
}

static int reading_run(void *data)
{
    struct operation *reading = data;
    size_t length;
    int error = file_read_borrowed(reading->path, reading->data, reading->size, &length);
    reading->offset = length;
    return error;
}

size_t file_read_text(const char *path, char *text, size_t capacity)
{
    struct operation reading = {.path = path, .data = text, .size = capacity};
    descriptors_borrow(reading_run, &reading);
    return reading.offset;
}
