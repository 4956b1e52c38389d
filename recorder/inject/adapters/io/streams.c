/*
 * A stream reaches its file through a table of functions inside glibc, in which three are replaced. So printf, putc and
 * the rest cost nothing while they stay within the buffer, and the bytes are those that the kernel sees.
 */
#include "recorder/inject/adapters/io/streams.h"

#include "recorder/inject/adapters/io/call.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/loader/redirect.h"

#include <fcntl.h>
#include <stdio.h>

/* ---- Opening ---- */

static FILE *stream_return_open(struct io_call *call, FILE *stream, const char *mode)
{
    int flags = !stream || *mode == 'r' ? 0 : O_CREAT | (*mode == 'w' ? O_TRUNC : 0);
    io_return_open(call, stream ? stream->_fileno : -1, flags);
    return stream;
}

/* freopen may write the old file's buffer, so it is not recorded as a call itself. */
#define WRAP_OPENS(n)                                                               \
    WRAPPER(FILE *, fopen##n, (const char *path, const char *mode))                 \
    {                                                                               \
        IO_CALL("fopen", FILE_IO_METADATA, true);                                   \
        io_enter_path(&call, path);                                                 \
        return stream_return_open(&call, REAL(fopen##n)(path, mode), mode);         \
    }                                                                               \
    WRAPPER(FILE *, tmpfile##n, (void))                                             \
    {                                                                               \
        IO_CALL("tmpfile", FILE_IO_METADATA, true);                                 \
        io_enter_path(&call, NULL);                                                 \
        return stream_return_open(&call, REAL(tmpfile##n)(), "w");                  \
    }                                                                               \
    WRAPPER(FILE *, freopen##n, (const char *path, const char *mode, FILE *stream)) \
    {                                                                               \
        int descriptor = stream->_fileno;                                           \
        FILE *result = REAL(freopen##n)(path, mode, stream);                        \
        descriptor_forget(descriptor);                                              \
        return result;                                                              \
    }

WRAP_OPENS()
WRAP_OPENS(64)

/* ---- The table ---- */

/* The places in glibc's struct _IO_jump_t, which old C++ programs have compiled into them. */
enum { SLOT_READ = 14, SLOT_WRITE = 15, SLOT_CLOSE = 17 };

static ssize_t (*real_read)(FILE *stream, void *data, ssize_t size);
static ssize_t (*real_write)(FILE *stream, const void *data, ssize_t size);
static int (*real_close)(FILE *stream);

static ssize_t stream_read(FILE *stream, void *data, ssize_t size)
{
    uint32_t file = descriptor_file(stream->_fileno);
    if (file) {
        IO_CALL("read", FILE_IO, true);
        io_enter(&call, JOURNAL_IO_READ, stream->_fileno, file);
        return io_return(&call, real_read(stream, data, size));
    }
    return real_read(stream, data, size);
}

static ssize_t stream_write(FILE *stream, const void *data, ssize_t size)
{
    uint32_t file = descriptor_file(stream->_fileno);
    if (file) {
        IO_CALL("write", FILE_IO, true);
        io_enter(&call, JOURNAL_IO_WRITE, stream->_fileno, file);
        return io_return(&call, real_write(stream, data, size));
    }
    return real_write(stream, data, size);
}

static int stream_close(FILE *stream)
{
    IO_CALL("close", FILE_IO_METADATA, true);
    io_enter_close(&call, stream->_fileno);
    return (int)io_return(&call, real_close(stream));
}

static bool slot_replace(any_function *slot, any_function real, any_function wrapper)
{
    return real && *slot == real && pointer_redirect(slot, wrapper) == 0;
}

static bool table_intercept(const char *name)
{
    any_function *table = dlsym(RTLD_NEXT, name);
    return table && slot_replace(&table[SLOT_READ], (any_function)real_read, (any_function)stream_read) &&
           slot_replace(&table[SLOT_WRITE], (any_function)real_write, (any_function)stream_write) &&
           slot_replace(&table[SLOT_CLOSE], (any_function)real_close, (any_function)stream_close);
}

void streams_intercept(void)
{
    real_read = (__typeof__(real_read))dlsym(RTLD_NEXT, "_IO_file_read");
    real_write = (__typeof__(real_write))dlsym(RTLD_NEXT, "_IO_file_write");
    real_close = (__typeof__(real_close))dlsym(RTLD_NEXT, "_IO_file_close");
    if (!(table_intercept("_IO_file_jumps") && table_intercept("_IO_wfile_jumps")) && process_recording)
        process_note_unseen(JOURNAL_UNSEEN_REMARK, 0,
                            "what stdio reads and writes is missing, as the recorder does not know this C library");
}
