#include "recorder/inject/budget/writer.h"

#include "recorder/common/packing.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/core/node_buffers.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

static int writer_claim(struct writer *writer, uint64_t size)
{
    uint64_t more = MAX(roundup(size, DISK_BLOCK), writer->file.claimed) - writer->file.claimed;
    int error = more == 0 ? 0 : space_used() + more > writer->used_max ? JOURNAL_STOP_AT_BUDGET : space_claim(more);
    writer->file.claimed += error ? 0 : more;
    return error;
}

/* `header` may be NULL. */
static int writer_end_block(struct writer *writer, const struct journal_folded_header *header)
{
    struct journal_block_header *block = (void *)(writer->records + writer->capacity);
    size_t size = writer->size ? block_pack(block, writer->records, writer->size) : 0;
    uint64_t offset = writer->file.written.size;
    writer->file.written.size += size;
    writer->file.written.record_bytes += writer->size;
    writer->size = 0;
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, writer->name);
    int error = writer_claim(writer, offset + size);
    return error ? error : file_write_with_header(path, block, size, offset, header, sizeof *header);
}

int writer_copy(void *data, const void *records, size_t size)
{
    struct writer *writer = data;
    for (const char *at = records;;) {
        size_t room = writer->capacity - writer->size, whole = size <= room ? size : 0;
        for (size_t next; whole < size; whole += next)
            if ((next = (size_t)((const struct journal_head *)(at + whole))->words * JOURNAL_ALIGNMENT) - 1 >=
                room - whole)
                break;
        memcpy(writer->records + writer->size, at, whole);
        writer->size += whole;
        at += whole;
        if ((size -= whole) == 0)
            return 0;
        int error = writer->size > 0 ? writer_end_block(writer, NULL) : E2BIG;
        if (error)
            return error;
    }
}

static bool writer_keeps(void *writer, uint64_t time, uint64_t *until)
{
    return stretches_contain(&((struct writer *)writer)->stretches, time, until);
}

int writer_open_fold(struct writer *writer)
{
    writer->fold = fold_open((struct fold_client){writer_keeps, writer_copy, writer});
    return writer->fold ? 0 : ENOMEM;
}

int writer_fold(struct writer *writer, const void *records, size_t size)
{
    stretches_list(&writer->stretches);
    return fold_feed(writer->fold, records, size);
}

int writer_commit(struct writer *writer, uint64_t tail_start)
{
    uint64_t bytes = writer->file.written.record_bytes + writer->size;
    struct journal_folded_header header = {
        {{.version = JOURNAL_VERSION_PACKED, .size = sizeof header}, .moved = bytes, .length = bytes}, tail_start};
    memcpy(header.thread.file.magic, JOURNAL_THREAD_MAGIC, sizeof header.thread.file.magic);
    /* The records refer to the process's. */
    int error = node_buffers_save_process();
    if (error || (error = writer_end_block(writer, &header)))
        return error;
    writer->file.committed = writer->file.written;
    writer->file.tail_start = tail_start;
    return 0;
}

void writer_roll_back(struct writer *writer)
{
    writer->file.written = writer->file.committed;
    writer->size = 0;
    /* A network file system may have taken the header, and then failed to store the rest. */
    writer_commit(writer, writer->file.tail_start);
}

static size_t writer_memory(const struct writer *writer)
{
    return writer->capacity + block_size_max(writer->capacity);
}

int writer_open(struct writer *writer, struct journal_name name, size_t block_size, uint64_t used_max)
{
    *writer = (struct writer){.name = name,
                              .file.written.size = sizeof(struct journal_folded_header),
                              .used_max = used_max,
                              .capacity = MIN(block_size, WRITER_BLOCK_MAX)};
    writer->records = memory_map(writer_memory(writer));
    char path[JOURNAL_PATH_MAX];
    folder_name_file(path, name);
    int error = writer->records ? file_create_empty(path) : ENOMEM;
    return error ? error : writer_commit(writer, 0);
}

void writer_close(struct writer *writer)
{
    fold_close(writer->fold);
    memory_unmap(writer->records, writer_memory(writer));
    writer->fold = NULL;
    writer->records = NULL;
}

void writer_delete(struct writer *writer)
{
    folder_delete_file(writer->name);
    space_return(writer->file.claimed);
}
