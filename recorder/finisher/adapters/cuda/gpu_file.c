#include "recorder/finisher/adapters/cuda/gpu_file.h"

#include "recorder/common/report.h"

static bool record_add(GHashTable *records, uint32_t number, const void *record)
{
    g_hash_table_insert(records, GUINT_TO_POINTER(number), (void *)record);
    return true;
}

static bool operation_take(struct gpu_file *file, const struct journal_cuda_operation *operation)
{
    if (operation->head.detail == CUDA_KERNEL && operation->subject >= file->symbols->len)
        return false;
    g_ptr_array_add(file->operations, (void *)operation);
    const struct journal_cuda_operation *first = gpu_record_find(file->launches, operation->launch);
    if (!first || operation->start_time < first->start_time)
        record_add(file->launches, operation->launch, operation);
    return true;
}

/* Returns false if the record makes no sense. */
static bool gpu_file_take(struct gpu_file *file, const struct journal_head *head)
{
    const void *record = head;
    const struct journal_cuda_device *device = record;
    const struct journal_cuda_context *context = record;
    const struct journal_cuda_stream *stream = record;
    const struct journal_cuda_kernel_name *name = record;
    size_t size = record_size(head);
    switch (head->kind) {
    case JOURNAL_CUDA_DEVICE:
        return size > sizeof *device && record_text(head, device->model) &&
               record_add(file->devices, device->device, device);
    case JOURNAL_CUDA_CONTEXT:
        return size >= sizeof *context && record_add(file->contexts, context->context, context);
    case JOURNAL_CUDA_STREAM:
        return size >= sizeof *stream && record_add(file->streams, stream->stream, stream);
    case JOURNAL_CUDA_KERNEL_NAME:
        if (size <= sizeof *name || !record_text(head, name->symbol))
            return false;
        g_ptr_array_add(file->symbols, (void *)name->symbol);
        return true;
    case JOURNAL_CUDA_OPERATION:
        return size >= sizeof(struct journal_cuda_operation) && operation_take(file, record);
    default:
        return true;
    }
}

static int operation_compare(const void *a, const void *b)
{
    const struct journal_cuda_operation *left = *(const void *const *)a, *right = *(const void *const *)b;
    if (left->stream != right->stream)
        return left->stream < right->stream ? -1 : 1;
    return (left->start_time > right->start_time) - (left->start_time < right->start_time);
}

struct gpu_file gpu_file_read(const struct process *process)
{
    struct gpu_file file = {.devices = g_hash_table_new(NULL, NULL),
                            .contexts = g_hash_table_new(NULL, NULL),
                            .streams = g_hash_table_new(NULL, NULL),
                            .symbols = g_ptr_array_new(),
                            .operations = g_ptr_array_new(),
                            .launches = g_hash_table_new(NULL, NULL)};
    g_autoptr(GError) error = NULL;
    g_autofree char *path = process_gpu_path(process);
    struct record_stream stream = {0};
    file.contents = journal_file_map(path, &error);
    if (!file.contents || !record_stream_open_thread(&stream, file.contents, &error)) {
        report("warning: cannot read %s: %s", path, error->message);
        record_stream_reject(&stream);
    }
    for (const struct journal_head *head; (head = record_next(&stream));)
        if (!gpu_file_take(&file, head))
            record_stream_reject(&stream);
    file.damaged = stream.damaged;
    g_ptr_array_sort(file.operations, operation_compare);
    return file;
}

void gpu_file_clear(struct gpu_file *file)
{
    g_hash_table_unref(file->devices);
    g_hash_table_unref(file->contexts);
    g_hash_table_unref(file->streams);
    g_ptr_array_unref(file->symbols);
    g_ptr_array_unref(file->operations);
    g_hash_table_unref(file->launches);
    g_bytes_unref(file->contents);
}
