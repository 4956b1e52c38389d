/* The functions on descriptors. A variant for 64-bit offsets or for _FORTIFY_SOURCE is recorded under the plain name.
 */
#include "recorder/inject/adapters/io/call.h"
#include "recorder/inject/adapters/samples/gpu_waits.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/uio.h>

/* ---- Data ---- */

/* For all but files this makes a tail call, so that the samples within it are kept. */
#define WRAP_ACCESS(type, name, label, role, operation, parameters, ...)                         \
    WRAPPER(type, name, parameters)                                                              \
    {                                                                                            \
        uint32_t file = descriptor_file(fd);                                                     \
        if (file) {                                                                              \
            IO_CALL(label, role, false);                                                         \
            io_enter(&call, operation, fd, file);                                                \
            return (type)io_return(&call, CALL_BLOCKING(call.journal, REAL(name)(__VA_ARGS__))); \
        }                                                                                        \
        return GPU_WAIT(REAL(name)(__VA_ARGS__));                                                \
    }

#define WRAP_READ(name, label, ...) WRAP_ACCESS(ssize_t, name, label, FILE_IO, JOURNAL_IO_READ, __VA_ARGS__)
#define WRAP_WRITE(name, label, ...) WRAP_ACCESS(ssize_t, name, label, FILE_IO, JOURNAL_IO_WRITE, __VA_ARGS__)
#define WRAP_SYNC(name) WRAP_ACCESS(int, name, #name, FILE_IO, JOURNAL_IO_SYNC, (int fd), fd)
#define WRAP_RESIZE(name, label, ...) WRAP_ACCESS(int, name, label, FILE_IO_METADATA, JOURNAL_IO_OTHER, __VA_ARGS__)

#define WRAP_COPY(name, label, parameters, ...)           \
    WRAPPER(ssize_t, name, parameters)                    \
    {                                                     \
        IO_CALL(label, FILE_IO, false);                   \
        io_enter_copy(&call, from, to);                   \
        return io_return(&call, REAL(name)(__VA_ARGS__)); \
    }

/* Those with a second name that has 64 in it. Offsets have 64 bits in both. */
#define WRAP_WITH_OFFSETS(n, v2)                                                                                       \
    WRAP_READ(pread##n, "pread", (int fd, void *data, size_t size, off_t offset), fd, data, size, offset)              \
    WRAP_READ(__pread##n##_chk, "pread", (int fd, void *data, size_t size, off_t offset, size_t room), fd, data, size, \
              offset, room)                                                                                            \
    WRAP_READ(preadv##n, "preadv", (int fd, const struct iovec *parts, int count, off_t offset), fd, parts, count,     \
              offset)                                                                                                  \
    WRAP_READ(preadv##v2, "preadv2", (int fd, const struct iovec *parts, int count, off_t offset, int flags), fd,      \
              parts, count, offset, flags)                                                                             \
    WRAP_WRITE(pwrite##n, "pwrite", (int fd, const void *data, size_t size, off_t offset), fd, data, size, offset)     \
    WRAP_WRITE(pwritev##n, "pwritev", (int fd, const struct iovec *parts, int count, off_t offset), fd, parts, count,  \
               offset)                                                                                                 \
    WRAP_WRITE(pwritev##v2, "pwritev2", (int fd, const struct iovec *parts, int count, off_t offset, int flags), fd,   \
               parts, count, offset, flags)                                                                            \
    WRAP_COPY(sendfile##n, "sendfile", (int to, int from, off_t *offset, size_t size), to, from, offset, size)         \
    WRAP_RESIZE(ftruncate##n, "ftruncate", (int fd, off_t size), fd, size)                                             \
    WRAP_RESIZE(fallocate##n, "fallocate", (int fd, int mode, off_t offset, off_t size), fd, mode, offset, size)       \
    WRAP_RESIZE(posix_fallocate##n, "posix_fallocate", (int fd, off_t offset, off_t size), fd, offset, size)

WRAP_READ(read, "read", (int fd, void *data, size_t size), fd, data, size)
WRAP_READ(__read_chk, "read", (int fd, void *data, size_t size, size_t room), fd, data, size, room)
WRAP_READ(readv, "readv", (int fd, const struct iovec *parts, int count), fd, parts, count)
WRAP_WRITE(write, "write", (int fd, const void *data, size_t size), fd, data, size)
WRAP_WRITE(writev, "writev", (int fd, const struct iovec *parts, int count), fd, parts, count)
WRAP_WITH_OFFSETS(, 2)
WRAP_WITH_OFFSETS(64, 64v2)
WRAP_COPY(copy_file_range, "copy_file_range",
          (int from, off_t *from_offset, int to, off_t *to_offset, size_t size, unsigned flags), from, from_offset, to,
          to_offset, size, flags)
WRAP_SYNC(fsync)
WRAP_SYNC(fdatasync)

/* ---- Opening and closing ---- */

#define OPEN_RECORD(name, label, open_flags, ...) \
    IO_CALL(label, FILE_IO_METADATA, false);      \
    io_enter_path(&call, path);                   \
    return io_return_open(&call, REAL(name)(__VA_ARGS__), open_flags)

#define WRAP_OPEN(name, label, open_flags, parameters, ...) \
    WRAPPER(int, name, parameters)                          \
    {                                                       \
        OPEN_RECORD(name, label, open_flags, __VA_ARGS__);  \
    }

#define WRAP_OPEN_WITH_MODE(name, label, parameters, ...)                                             \
    WRAPPER(int, name, parameters)                                                                    \
    {                                                                                                 \
        va_list rest;                                                                                 \
        va_start(rest, flags);                                                                        \
        mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                                                 \
        OPEN_RECORD(name, label, flags, __VA_ARGS__, mode);                                           \
    }

#define WRAP_OPENS(n)                                                                                             \
    WRAP_OPEN_WITH_MODE(open##n, "open", (const char *path, int flags, ...), path, flags)                         \
    WRAP_OPEN_WITH_MODE(openat##n, "openat", (int folder, const char *path, int flags, ...), folder, path, flags) \
    WRAP_OPEN(__open##n##_2, "open", flags, (const char *path, int flags), path, flags)                           \
    WRAP_OPEN(__openat##n##_2, "openat", flags, (int folder, const char *path, int flags), folder, path, flags)   \
    WRAP_OPEN(creat##n, "creat", O_CREAT | O_TRUNC, (const char *path, mode_t mode), path, mode)                  \
    WRAP_OPEN(mkstemp##n, "mkstemp", O_CREAT | O_EXCL, (char *path), path)                                        \
    WRAP_OPEN(mkostemp##n, "mkostemp", O_CREAT | O_EXCL, (char *path, int flags), path, flags)

WRAP_OPENS()
WRAP_OPENS(64)

WRAPPER(int, close, (int fd))
{
    IO_CALL("close", FILE_IO_METADATA, false);
    io_enter_close(&call, fd);
    return (int)io_return(&call, REAL(close)(fd));
}

#define WRAP_PATH(name, parameters, ...)                       \
    WRAPPER(int, name, parameters)                             \
    {                                                          \
        IO_CALL(#name, FILE_IO_METADATA, false);               \
        io_enter_path(&call, path);                            \
        return (int)io_return(&call, REAL(name)(__VA_ARGS__)); \
    }

WRAP_PATH(unlink, (const char *path), path)
WRAP_PATH(remove, (const char *path), path)
WRAP_PATH(rename, (const char *path, const char *new_path), path, new_path)

/* ---- Other sources of descriptors, which are not recorded. The number may have been that of a file just now. ---- */

#define WRAP_NEW(name, parameters, ...)                    \
    WRAPPER(int, name, parameters)                         \
    {                                                      \
        return descriptor_forget(REAL(name)(__VA_ARGS__)); \
    }

#define WRAP_NEW_PAIR(name, parameters, ...)  \
    WRAPPER(int, name, parameters)            \
    {                                         \
        int result = REAL(name)(__VA_ARGS__); \
        if (result == 0) {                    \
            descriptor_forget(ends[0]);       \
            descriptor_forget(ends[1]);       \
        }                                     \
        return result;                        \
    }

WRAP_NEW(dup, (int fd), fd)
WRAP_NEW(dup2, (int fd, int copy), fd, copy)
WRAP_NEW(dup3, (int fd, int copy, int flags), fd, copy, flags)
WRAP_NEW(socket, (int domain, int type, int protocol), domain, type, protocol)
WRAP_NEW_PAIR(pipe, (int *ends), ends)
WRAP_NEW_PAIR(pipe2, (int *ends, int flags), ends, flags)
WRAP_NEW_PAIR(socketpair, (int domain, int type, int protocol, int *ends), domain, type, protocol, ends)
