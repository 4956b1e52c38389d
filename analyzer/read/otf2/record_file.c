#include "analyzer/read/otf2/record_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 64 << 10, CHUNK_HEADER_SIZE = 18, LONG_RECORD_HEADER_SIZE = 10 };

static void buffer_load(struct record_file *file, uint64_t offset, uint64_t wanted)
{
    size_t size = MIN(MAX(wanted, BUFFER_SIZE), file->chunk_end - offset), loaded = 0;
    array_reserve(&file->buffer, size + FIELDS_PADDING);
    while (loaded < size) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(file->descriptor, file->buffer.items + loaded, size - loaded, (off_t)(offset + loaded)));
        if (count <= 0) {
            /* What cannot be read is as good as cut off. */
            file->size = file->chunk_end = offset + loaded;
            break;
        }
        loaded += count;
    }
    memset(file->buffer.items + loaded, 0, FIELDS_PADDING);
    file->next = file->buffer.items;
    file->end = file->next + loaded;
    file->buffer_end = offset + loaded;
}

static uint64_t next_offset(const struct record_file *file)
{
    return file->buffer_end - (file->end - file->next);
}

void record_file_slide(struct record_file *file, uint64_t wanted)
{
    if (file->buffer_end < file->chunk_end)
        buffer_load(file, next_offset(file), wanted);
}

static bool chunk_begin(struct record_file *file)
{
    uint64_t offset = file->chunk_end;
    file->chunk_end += MIN(file->chunk_size, file->size - offset);
    buffer_load(file, offset, CHUNK_HEADER_SIZE);
    if (file->end - file->next < CHUNK_HEADER_SIZE || file->next[0] != RECORD_CHUNK_HEADER ||
        file->next[1] != LITTLE_ENDIAN_MARK)
        return false;
    file->next += CHUNK_HEADER_SIZE;
    file->last_event = little_endian(file->next - sizeof(uint64_t), sizeof(uint64_t));
    return true;
}

bool record_file_open(struct record_file *file, const char *path, uint64_t chunk_size)
{
    /* Opening a pipe would block. */
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(descriptor);
        errno = EINVAL;
        return false;
    }
    *file = (struct record_file){.descriptor = descriptor, .size = status.st_size, .chunk_size = chunk_size};
    if (!chunk_begin(file)) {
        file->size = file->chunk_end = file->buffer_end;
        file->next = file->end;
    }
    return true;
}

void record_file_close(struct record_file *file)
{
    close(file->descriptor);
    array_free(&file->buffer);
}

enum file_status record_file_pass_mark(struct record_file *file)
{
    if (file->next[0] == RECORD_END_OF_CHUNK)
        return chunk_begin(file) ? FILE_UNFINISHED : FILE_DAMAGED;
    bool is_end = file->next[0] == RECORD_END_OF_FILE && file->next[1] == RECORD_END_OF_BUFFER;
    /* Tools for text may have added a line break. */
    return is_end && file->size - next_offset(file) <= 2 + strlen("\r\n") ? FILE_COMPLETE : FILE_DAMAGED;
}

struct fields record_file_take_long(struct record_file *file)
{
    uint64_t length = little_endian(file->next + 2, sizeof length);
    if (length < file->chunk_size) {
        ptrdiff_t size = LONG_RECORD_HEADER_SIZE + (ptrdiff_t)length;
        if (size > file->end - file->next)
            record_file_slide(file, size);
        if (size <= file->end - file->next) {
            file->next += size;
            return (struct fields){file->next - length, file->next, false};
        }
    }
    return (struct fields){file->next, file->next, true};
}

bool record_file_read_definitions(struct record_file *file, definition_reader *read, void *context)
{
    enum file_status status = FILE_UNFINISHED;
    while (status == FILE_UNFINISHED) {
        record_file_look_ahead(file);
        uint8_t type = *file->next;
        if (type < RECORD_FIRST_TYPE) {
            status = record_file_pass_mark(file);
            continue;
        }
        struct fields fields = record_file_take(file, false);
        read(type, &fields, context);
        if (fields.is_damaged)
            status = FILE_DAMAGED;
    }
    return status == FILE_COMPLETE;
}
