#include "analyzer/support/gzip.h"

#include <errno.h>
#include <zlib.h>

#include "analyzer/support/failure.h"
#include "analyzer/support/memory.h"

/* The default level takes nearly three times as long on a cube, to save a seventh. */
enum { LEVEL = 3, GZIP_HEADER = 16, MEMORY_LEVEL = 8, STEP = 1 << 16 };

struct compression {
    z_stream stream;
    FILE *file;
};

static void compression_run(struct compression *compression, int flush)
{
    Bytef out[STEP];
    do {
        compression->stream.next_out = out;
        compression->stream.avail_out = sizeof out;
        deflate(&compression->stream, flush);
        fwrite(out, 1, sizeof out - compression->stream.avail_out, compression->file);
    } while (!compression->stream.avail_out);
}

static ssize_t compression_write(void *context, const char *bytes, size_t size)
{
    struct compression *compression = context;
    for (size_t done = 0; done < size; done += STEP) {
        compression->stream.next_in = (Bytef *)bytes + done;
        compression->stream.avail_in = MIN(STEP, size - done);
        compression_run(compression, Z_NO_FLUSH);
    }
    return (ssize_t)size;
}

static int compression_close(void *context)
{
    g_autofree struct compression *compression = context;
    compression_run(compression, Z_FINISH);
    return deflateEnd(&compression->stream);
}

FILE *gzip_open(FILE *file)
{
    struct compression *compression = g_new0(struct compression, 1);
    compression->file = file;
    FILE *stream =
        fopencookie(compression, "w", (cookie_io_functions_t){.write = compression_write, .close = compression_close});
    if (!stream || deflateInit2(&compression->stream, LEVEL, Z_DEFLATED, MAX_WBITS + GZIP_HEADER, MEMORY_LEVEL,
                                Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted(STEP);
    return stream;
}

GString *gzip_read(const char *path, GError **error)
{
    gzFile file = gzopen(path, "rbe");
    if (!file) {
        fail(error, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    char part[STEP];
    for (int size; (size = gzread(file, part, sizeof part)) > 0;)
        g_string_append_len(text, part, size);
    int cause = errno, status;
    gzerror(file, &status);
    gzclose(file);
    if (status == Z_OK)
        return g_steal_pointer(&text);
    fail(error, "%s", status == Z_ERRNO ? g_strerror(cause) : "its compressed data are cut short or damaged");
    return NULL;
}
