#include "recorder/finisher/journal/records.h"

#include "recorder/common/packing.h"
#include "recorder/common/report.h"
#include "recorder/format/gaps.h"
#include "recorder/format/mpi_gaps.h"

#include <string.h>

const uint16_t record_sizes[UINT8_MAX + 1] = {
    [JOURNAL_PROCESS] = sizeof(struct journal_process),
    [JOURNAL_ANCHOR] = sizeof(struct journal_anchor),
    [JOURNAL_WORLD] = sizeof(struct journal_world),
    [JOURNAL_THREAD] = sizeof(struct journal_thread),
    [JOURNAL_MODULE] = sizeof(struct journal_module),
    [JOURNAL_FRAME] = sizeof(struct journal_frame),
    [JOURNAL_PYTHON_FUNCTION] = sizeof(struct journal_python_function),
    [JOURNAL_SITE] = sizeof(struct journal_site),
    [JOURNAL_GROUP] = sizeof(struct journal_group),
    [JOURNAL_EXIT] = sizeof(struct journal_end),
    [JOURNAL_STOP] = sizeof(struct journal_end),
    [JOURNAL_UNSEEN] = sizeof(struct journal_unseen),
    [JOURNAL_ENTER] = sizeof(struct journal_moment),
    [JOURNAL_RETURN] = sizeof(struct journal_moment),
    [JOURNAL_FLUSH] = sizeof(struct journal_flush),
    [JOURNAL_GAP_BEGIN] = sizeof(struct journal_gap),
    [JOURNAL_GAP_RESUME] = sizeof(struct journal_moment),
    [JOURNAL_GAP_PATH] = sizeof(struct journal_gap_path),
    [JOURNAL_GAP_SUM] = offsetof(struct journal_gap_sum, amounts),
    [JOURNAL_GAP_REQUEST] = sizeof(struct journal_gap_request),
    [JOURNAL_GAP_USE] = sizeof(struct journal_gap_use),
    [JOURNAL_GAP_OBJECT] = sizeof(struct journal_gap_object),
    [JOURNAL_GAP_COUNT] = sizeof(struct journal_gap_count),
    [JOURNAL_GAP_FILE_NAME] = sizeof(struct journal_gap_file_name),
    [JOURNAL_SEND] = sizeof(struct journal_send),
    [JOURNAL_RECEIVE] = sizeof(struct journal_receive),
    [JOURNAL_MESSAGE] = sizeof(struct journal_object),
    [JOURNAL_REQUESTS] = sizeof(struct journal_requests),
    [JOURNAL_COLLECTIVE] = sizeof(struct journal_collective),
    [JOURNAL_COMM_FREE] = sizeof(struct journal_object),
    [JOURNAL_STATUS] = sizeof(struct journal_status),
    [JOURNAL_HANDLE] = sizeof(struct journal_handle),
    [JOURNAL_COMM_NEW] = sizeof(struct journal_comm_new),
    [JOURNAL_MANNER] = sizeof(struct journal_manner),
    [JOURNAL_FINALIZE] = sizeof(struct journal_object),
    [JOURNAL_RANKS] = sizeof(struct journal_ranks),
    [JOURNAL_WINDOW] = sizeof(struct journal_window),
    [JOURNAL_ACCESS] = sizeof(struct journal_access),
    [JOURNAL_FILE] = sizeof(struct journal_file),
    [JOURNAL_FILE_OPEN] = sizeof(struct journal_file_open),
    [JOURNAL_SOURCES] = sizeof(struct journal_sources),
    [JOURNAL_RESOURCE] = sizeof(struct journal_object),
    [JOURNAL_EXCHANGE] = sizeof(struct journal_exchange),
    [JOURNAL_COMPACT_SEND] = sizeof(struct journal_compact),
    [JOURNAL_COMPACT_RECEIVE] = sizeof(struct journal_compact),
    [JOURNAL_COMPACT_STATUS] = sizeof(struct journal_compact),
    [JOURNAL_POLLS] = sizeof(struct journal_polls),
};

static bool header_check(const struct journal_file_header *header, uint64_t size, const char *magic, size_t least_size,
                         GError **error)
{
    if (size < sizeof *header || memcmp(header->magic, magic, sizeof header->magic) != 0)
        return error_set(error, "it is not a journal");
    if (header->version > JOURNAL_VERSION)
        return error_set(error, "it has format version %u, and needs a newer tracerec", header->version);
    if (header->size < least_size || header->size > size || header->size % JOURNAL_ALIGNMENT != 0)
        return error_set(error, "its header is damaged");
    return true;
}

static size_t size_round_down(size_t size)
{
    return size - size % JOURNAL_ALIGNMENT;
}

bool journal_header_check(struct journal_thread_header *header, uint64_t size, const char *magic, GError **error)
{
    if (!header_check(&header->file, size, magic, sizeof *header, error))
        return false;
    /* A record that is larger than the buffer is counted as moved first. */
    header->length = MAX(header->length, header->moved);
    if (header->buffer_size > size - header->file.size || header->length - header->moved > header->buffer_size ||
        (header->buffer_size | header->moved | header->length) % JOURNAL_ALIGNMENT != 0)
        return error_set(error, "its header is damaged");
    return true;
}

static bool stream_open_buffer(struct record_stream *stream, GBytes *contents, GError **error)
{
    size_t size;
    const void *mapped = g_bytes_get_data(contents, &size);
    struct journal_thread_header header = {0};
    memcpy(&header, mapped, MIN(size, sizeof header));
    if (!journal_header_check(&header, size, JOURNAL_PROCESS_MAGIC, error))
        return false;

    const char *buffer = (const char *)mapped + header.file.size;
    size_t present = size_round_down(size - header.file.size - header.buffer_size);
    *stream = (struct record_stream){
        .cursor = buffer + header.buffer_size, .version = header.file.version, .damaged = header.moved > present};
    stream->end = stream->cursor + MIN(header.moved, present);
    if (!stream->damaged) {
        stream->buffer = buffer;
        stream->buffer_end = buffer + (header.length - header.moved);
    }
    return true;
}

GBytes *process_file_unpack(char *data, size_t size)
{
    struct journal_thread_header header = {0};
    memcpy(&header, data, MIN(size, sizeof header));
    if (header.file.version != JOURNAL_VERSION_PACKED ||
        !journal_header_check(&header, size, JOURNAL_PROCESS_MAGIC, NULL))
        return g_bytes_new_take(data, size);
    size_t start = header.file.size + header.buffer_size;
    GString *plain = g_string_new_len(data, (gssize)start);
    for (size_t at = start; plain->len - start < header.moved && size - at >= sizeof(struct journal_block_header);) {
        const struct journal_block_header *block = (const void *)(data + at);
        size_t end = plain->len;
        at += sizeof *block + block->size;
        if (at > size || block->record_bytes > JOURNAL_BLOCK_MAX ||
            (block->size | block->record_bytes) % JOURNAL_ALIGNMENT != 0)
            break;
        if (!block_unpack(block, g_string_set_size(plain, end + block->record_bytes)->str + end)) {
            g_string_truncate(plain, end);
            break;
        }
    }
    g_free(data);
    return g_string_free_to_bytes(plain);
}

bool record_stream_open_process(struct record_stream *stream, GBytes *contents, GError **error)
{
    size_t size;
    const struct journal_file_header *header = g_bytes_get_data(contents, &size);
    /* The file is empty, or has no magic yet, if the disk was full or the process died at once. */
    *stream = (struct record_stream){0};
    if (size == 0 ||
        (size >= sizeof *header && memcmp(header->magic, (char[sizeof header->magic]){0}, sizeof header->magic) == 0))
        return true;
    if (!header_check(header, size, JOURNAL_PROCESS_MAGIC, sizeof *header, error))
        return false;
    if (header->version > 1)
        return stream_open_buffer(stream, contents, error);
    const char *start = (const char *)header;
    *stream =
        (struct record_stream){.cursor = start + header->size, .end = start + size_round_down(size), .version = 1};
    return true;
}

const char *record_text(const struct journal_head *head, const char *text)
{
    return memchr(text, '\0', (const char *)head + record_size(head) - text) ? text : NULL;
}
