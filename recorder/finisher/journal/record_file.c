/* Reads a thread's file a block at a time. It is not kept open, since a process may have had thousands of threads. */
#include "recorder/common/packing.h"
#include "recorder/common/report.h"
#include "recorder/finisher/journal/records.h"
#include "recorder/format/budget.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Unpacked records. */
struct block {
    struct block *next;
    uint64_t position; /* the bytes of all records before these */
    uint64_t next_offset;
    size_t size;
    _Alignas(JOURNAL_ALIGNMENT) char records[];
};

struct record_file {
    char *path;
    uint64_t size;
    struct journal_thread_header header;
    struct block *blocks;
    struct block *scanned;    /* the one that a scan is in, unless that is among `blocks` */
    struct record_file *tail; /* under a budget, the file that stands in for the buffer */
    struct journal_tail_part tail_parts[2];
};

/* The journal may well be sound, and an archive without it would pass for the whole run. */
static G_NORETURN void reading_fail(const char *path)
{
    report("cannot read %s: %s", path, g_strerror(errno));
    _exit(EXIT_FAILURE);
}

/* Returns false if the file ends too early. */
static bool file_read(const struct record_file *file, void *data, size_t size, uint64_t offset)
{
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? -1 : 1;
    size_t done = 0;
    while (count > 0 && done < size &&
           (count = pread(fd, (char *)data + done, size - done, (off_t)(offset + done))) > 0)
        done += count;
    if (count < 0)
        reading_fail(file->path);
    close(fd);
    return done == size;
}

static struct block *block_new(size_t size, uint64_t next_offset)
{
    struct block *block = g_malloc(sizeof *block + size);
    *block = (struct block){.size = size, .next_offset = next_offset};
    return block;
}

static struct block *block_read_packed(const struct record_file *file, uint64_t offset, uint64_t left)
{
    struct journal_block_header header;
    if (!file_read(file, &header, sizeof header, offset) || header.record_bytes - 1 >= MIN(left, JOURNAL_BLOCK_MAX) ||
        header.record_bytes % JOURNAL_ALIGNMENT != 0 || header.size > header.record_bytes)
        return NULL;
    g_autofree struct journal_block_header *packed = g_malloc(sizeof header + header.size);
    *packed = header;
    g_autofree struct block *block = block_new(header.record_bytes, offset + sizeof header + header.size);
    return file_read(file, packed + 1, header.size, offset + sizeof header) && block_unpack(packed, block->records)
               ? g_steal_pointer(&block)
               : NULL;
}

/* As many whole records as fit into a block. */
static struct block *block_read_plain(const struct record_file *file, uint64_t offset, uint64_t left)
{
    size_t size = MIN(MIN(left, JOURNAL_RECORD_MAX), file->size - offset), whole = 0;
    g_autofree struct block *block = block_new(size, 0);
    if (!file_read(file, block->records, size, offset))
        return NULL;
    for (size_t next; size - whole >= JOURNAL_ALIGNMENT; whole += next)
        if ((next = record_size((const struct journal_head *)(block->records + whole))) - 1 >= size - whole)
            break;
    block->size = whole;
    block->next_offset = offset + whole;
    return whole ? g_steal_pointer(&block) : NULL;
}

static struct block *block_read_tail(const struct record_file *file, uint64_t skipped)
{
    const struct journal_tail_part *part = file->tail_parts;
    if (skipped >= part->size)
        skipped -= part++->size;
    return skipped < part->size ? block_read_plain(file->tail, part->offset + skipped, part->size - skipped) : NULL;
}

static struct block *block_read(const struct record_file *file, uint64_t position, uint64_t offset)
{
    const struct journal_thread_header *header = &file->header;
    if (position >= header->moved && file->tail)
        return block_read_tail(file, position - header->moved);
    if (position >= header->moved)
        return block_read_plain(file, header->file.size + position - header->moved, header->length - position);
    return header->file.version >= JOURNAL_VERSION_PACKED ? block_read_packed(file, offset, header->moved - position)
                                                          : block_read_plain(file, offset, header->moved - position);
}

bool record_file_advance(struct record_stream *stream)
{
    struct record_file *file = stream->file;
    if (stream->damaged || stream->position == file->header.length)
        return false;
    struct block *block = file->blocks;
    while (block && block->position != stream->position)
        block = block->next;
    if (!block) {
        if (!(block = block_read(file, stream->position, stream->offset))) {
            stream->damaged = true;
            return false;
        }
        block->position = stream->position;
        if (stream->is_scan) {
            g_free(file->scanned);
            file->scanned = block;
        } else {
            block->next = file->blocks;
            file->blocks = block;
        }
    }
    stream->cursor = block->records;
    stream->end = block->records + block->size;
    stream->position += block->size;
    stream->offset = block->next_offset;
    stream->has_advanced = true;
    return true;
}

void record_file_release(struct record_stream *stream)
{
    /* The list starts with the latest. The stream's own block stays, and so does the one before it. */
    struct block **link = &stream->file->blocks;
    for (int kept = 0; *link && kept < 2; link = &(*link)->next)
        kept += (*link)->position < stream->position;
    for (struct block *block; (block = *link); g_free(block))
        *link = block->next;
    stream->has_advanced = false;
}

static struct record_file *file_find(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno != ENOENT)
            reading_fail(path);
        error_set(error, "%s", g_strerror(errno));
        return NULL;
    }
    struct record_file *file = g_new(struct record_file, 1);
    *file = (struct record_file){.path = g_strdup(path), .size = status.st_size};
    file_read(file, &file->header, sizeof file->header, 0);
    return file;
}

/* A thread that has ended leaves no tail. One without a magic was just being created. */
static void file_add_tail(struct record_file *file)
{
    struct journal_folded_header folded;
    if (file->header.file.size < sizeof folded || !file_read(file, &folded, sizeof folded, 0))
        return;
    g_autofree char *path = g_strconcat(file->path, JOURNAL_TAIL_SUFFIX, NULL);
    if (!(file->tail = file_find(path, NULL)) || !file->tail->header.file.magic[0])
        return;
    struct journal_tail_header tail = {0};
    bool is_sound = file_read(file->tail, &tail, sizeof tail, 0) &&
                    tail.thread.buffer_size == file->tail->size - sizeof tail.thread;
    for (uint64_t i = 0, position = folded.tail_start; is_sound && i < G_N_ELEMENTS(file->tail_parts); i++) {
        struct journal_tail_part part = journal_tail_find(&tail, position);
        if ((is_sound = part.size <= journal_tail_capacity(&tail))) {
            file->tail_parts[i] = part;
            file->header.length += part.size;
            position += part.size;
        }
    }
    /* The stream then ends as a damaged one. */
    file->header.length += is_sound ? 0 : JOURNAL_ALIGNMENT;
}

struct record_file *record_file_open(const char *path, struct record_stream *stream, GError **error)
{
    *stream = (struct record_stream){0};
    struct record_file *file = file_find(path, error);
    if (!file)
        return NULL;
    if (!journal_header_check(&file->header, file->size, JOURNAL_THREAD_MAGIC, error)) {
        record_file_close(file);
        return NULL;
    }
    file_add_tail(file);
    *stream = (struct record_stream){.file = file,
                                     .offset = file->header.file.size + file->header.buffer_size,
                                     .version = file->header.file.version};
    return file;
}

uint64_t record_file_bytes(const struct record_file *file)
{
    const struct journal_thread_header *header = &file->header;
    return file->size - header->file.size - header->buffer_size + header->length - header->moved;
}

void record_file_close(struct record_file *file)
{
    if (!file)
        return;
    for (struct block *block; (block = file->blocks); g_free(block))
        file->blocks = block->next;
    g_free(file->scanned);
    record_file_close(file->tail);
    g_free(file->path);
    g_free(file);
}
