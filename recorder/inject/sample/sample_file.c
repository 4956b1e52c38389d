#include "recorder/inject/sample/sample_file.h"

#include "recorder/inject/core/process.h"
#include "recorder/inject/core/space.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* The window holds some seconds of samples, and always has room left for the record that marks a stop. */
enum { MAPPING_SIZE = 64 * 1024, WINDOW_SIZE = MAPPING_SIZE - sizeof(struct journal_thread_header) };

int sample_file_open(struct sample_file *file, uint32_t thread_number)
{
    if (!process_name_file(file->path, sizeof file->path, thread_number, JOURNAL_SAMPLES_SUFFIX))
        return ENAMETOOLONG;
    struct file opened;
    int error = file_create(&opened, file->path);
    if (error)
        return error;
    error = space_claim_window(&opened, MAPPING_SIZE);
    if (error == 0)
        error = file_map(&opened, MAPPING_SIZE, (void **)&file->header);
    file_close(&opened);
    if (error == 0)
        *file->header = (struct journal_thread_header){
            .file = {JOURNAL_THREAD_MAGIC, JOURNAL_VERSION, sizeof *file->header}, .window_size = WINDOW_SIZE};
    return error;
}

void sample_file_close(struct sample_file *file)
{
    munmap(file->header, MAPPING_SIZE);
}

static int window_move(struct sample_file *file)
{
    struct journal_thread_header *header = file->header;
    struct file opened;
    int error = file_reopen(&opened, file->path);
    if (error)
        return error;
    error = space_claim(&opened, header->length - header->moved);
    if (error == 0)
        error = file_write(&opened, header + 1, header->length - header->moved, MAPPING_SIZE + header->moved);
    file_close(&opened);
    if (error == 0)
        header->moved = header->length;
    atomic_signal_fence(memory_order_seq_cst);
    return error;
}

static void window_put(struct journal_thread_header *header, void *record, size_t size)
{
    size_t total = journal_size_align(size);
    ((struct journal_head *)record)->words = total / JOURNAL_ALIGNMENT;
    char *place = (char *)(header + 1) + (header->length - header->moved);
    memset(place + total - JOURNAL_ALIGNMENT, 0, JOURNAL_ALIGNMENT);
    memcpy(place, record, size);
    __atomic_store_n(&header->length, header->length + total, __ATOMIC_RELEASE);
}

void sample_file_append(struct sample_file *file, void *record, size_t size)
{
    struct journal_thread_header *header = file->header;
    if (file->has_stopped)
        return;
    bool fits = header->length - header->moved + journal_size_align(size) + sizeof(struct journal_end) <= WINDOW_SIZE;
    int error = fits ? 0 : window_move(file);
    if (error)
        sample_file_stop(file, error);
    else
        window_put(header, record, size);
}

void sample_file_stop(struct sample_file *file, int error)
{
    file->has_stopped = true;
    struct journal_end stop = {.head.kind = JOURNAL_STOP, .code = error, .time = clock_read(process_clock)};
    window_put(file->header, &stop, sizeof stop);
}
