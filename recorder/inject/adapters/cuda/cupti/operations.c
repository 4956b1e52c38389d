#include "recorder/inject/adapters/cuda/cupti/operations.h"

#include "recorder/format/cuda.h"
#include "recorder/inject/core/buffer.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/support/lock.h"
#include "recorder/inject/support/own_stack.h"

#include <stdlib.h>
#include <string.h>

/* About 300 kernels. CUPTI hands a buffer over when it is full, so this bounds what a busy process can lose. */
enum { CUPTI_BUFFER_SIZE = 64 * 1024 };
enum { FILE_BUFFER_SIZE = 128 * 1024, COLLECTION_PERIOD_NS = 250 * 1000 * 1000 };
enum { NAME_SLOTS = 1 << 14, SYMBOL_MAX = 32 * 1024 };

static const CUpti_ActivityKind activities[] = {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONTEXT,
                                                CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_MEMCPY,
                                                CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
                                                /* The plain kind would make the program's kernels run one at a time. */
                                                CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};

static struct lock file_lock;
static struct journal_buffer file;
static int file_error;
static atomic_bool is_stopped;

/* A name that has been displaced is journalled again. */
static struct {
    uint64_t hash;
    uint32_t number;
} names[NAME_SLOTS];
static uint32_t name_count;

static void file_append(void *record, size_t size, const char *tail)
{
    if (!file_error && process_recording)
        file_error = buffer_append(&file, record, size, tail);
}

/* By FNV-1a of the text, since the address may be another kernel's once a module is unloaded. */
static uint32_t name_define(const char *symbol)
{
    symbol = symbol && strlen(symbol) < SYMBOL_MAX ? symbol : "[kernel]";
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const char *c = symbol; *c; c++)
        hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001b3);
    size_t slot = (hash ^ hash >> 32) % NAME_SLOTS;
    if (names[slot].hash != hash) {
        struct journal_cuda_kernel_name name = {.head.kind = JOURNAL_CUDA_KERNEL_NAME};
        file_append(&name, sizeof name, symbol);
        names[slot].hash = hash;
        names[slot].number = name_count++;
    }
    return names[slot].number;
}

static enum cuda_operation_kind copy_classify(CUpti_ActivityMemcpyKind kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return CUDA_COPY_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return CUDA_COPY_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return CUDA_COPY_ON_HOST;
    default:
        return CUDA_COPY_ON_DEVICES;
    }
}

static void operation_journal(struct journal_cuda_operation operation)
{
    if (operation.start_time == CUPTI_TIMESTAMP_UNKNOWN || operation.end_time < operation.start_time)
        PROCESS_SAY_UNSEEN_ONCE("some kernels or copies are missing, as they had not finished when the recording of "
                                "CUDA ended, or the GPU had no memory left for their times");
    else
        file_append(&operation, sizeof operation, NULL);
}

/* CUPTI's records of operations differ in their layouts, but not in the names of these fields. */
#define OPERATION_JOURNAL(activity, kind, subject)                                       \
    operation_journal((struct journal_cuda_operation){{JOURNAL_CUDA_OPERATION, kind, 0}, \
                                                      (activity)->correlationId,         \
                                                      (activity)->deviceId,              \
                                                      (activity)->streamId,              \
                                                      (activity)->start,                 \
                                                      (activity)->end,                   \
                                                      subject})

static void device_journal(const CUpti_ActivityDevice4 *device)
{
    struct journal_cuda_device record = {.head.kind = JOURNAL_CUDA_DEVICE, .device = device->id};
    memcpy(record.uuid, &device->uuid, sizeof record.uuid);
    file_append(&record, sizeof record, device->name ? device->name : "");
}

static void context_journal(const CUpti_ActivityContext *context)
{
    struct journal_cuda_context record = {
        {JOURNAL_CUDA_CONTEXT, 0, 0}, context->contextId, context->deviceId, context->nullStreamId};
    file_append(&record, sizeof record, NULL);
}

static void stream_journal(const CUpti_ActivityStream *stream)
{
    enum cuda_stream_kind kind = stream->flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL ? CUDA_STREAM_NULL
                                 : stream->flag == CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NON_BLOCKING
                                     ? CUDA_STREAM_NON_BLOCKING
                                     : CUDA_STREAM_BLOCKING;
    struct journal_cuda_stream record = {{JOURNAL_CUDA_STREAM, kind, 0}, stream->streamId, stream->contextId, 0};
    file_append(&record, sizeof record, NULL);
}

static void activity_journal(const CUpti_Activity *activity)
{
    const void *record = activity;
    const CUpti_ActivityKernel9 *kernel = record;
    const CUpti_ActivityMemcpy5 *copy = record;
    const CUpti_ActivityMemcpyPtoP4 *peer_copy = record;
    const CUpti_ActivityMemset4 *filling = record;
    if (activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        OPERATION_JOURNAL(kernel, CUDA_KERNEL, name_define(kernel->name));
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
        OPERATION_JOURNAL(copy, copy_classify(copy->copyKind), copy->bytes);
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        OPERATION_JOURNAL(peer_copy, CUDA_COPY_ON_DEVICES, peer_copy->bytes);
    else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMSET)
        OPERATION_JOURNAL(filling, CUDA_MEMSET, filling->bytes);
    else if (activity->kind == CUPTI_ACTIVITY_KIND_DEVICE)
        device_journal(record);
    else if (activity->kind == CUPTI_ACTIVITY_KIND_CONTEXT)
        context_journal(record);
    else if (activity->kind == CUPTI_ACTIVITY_KIND_STREAM)
        stream_journal(record);
}

/* ---- CUPTI's buffers ---- */

struct activity_buffer {
    uint8_t *data;
    size_t used;
};

static void activities_journal(void *data)
{
    const struct activity_buffer *buffer = data;
    lock_acquire(&file_lock);
    CUpti_Activity *activity = NULL;
    while (cupti.cuptiActivityGetNextRecord(buffer->data, buffer->used, &activity) == CUPTI_SUCCESS)
        activity_journal(activity);
    if (file_error)
        process_stop("write its GPU's journal", file_error);
    lock_release(&file_lock);
}

static void buffer_provide(uint8_t **data, size_t *size, size_t *records_max)
{
    *data = malloc(CUPTI_BUFFER_SIZE);
    *size = *data ? CUPTI_BUFFER_SIZE : 0;
    *records_max = 0;
}

/* Mostly on a thread of CUPTI's. */
static void buffer_take(CUcontext context, uint32_t stream, uint8_t *data, size_t size, size_t used)
{
    (void)size;
    own_stack_run(activities_journal, &(struct activity_buffer){data, used});
    free(data);
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS && dropped > 0)
        PROCESS_SAY_UNSEEN_ONCE("some kernels or copies are missing, as CUPTI had no room for their records");
}

/* CUPTI turns the GPU's times into this clock's. It cannot be unset, so a later user gets CUPTI's usual one. */
static uint64_t timestamp_read(void)
{
    return is_stopped ? clock_read_ns(CLOCK_REALTIME) : clock_read(process_clock);
}

CUptiResult operations_start(void)
{
    file_error = buffer_open(&file, (struct journal_name){JOURNAL_GPU_SUFFIX, true, 0}, FILE_BUFFER_SIZE);
    if (file_error)
        process_stop("create its GPU's journal", file_error);
    CUptiResult result = cupti.cuptiActivityRegisterTimestampCallback(timestamp_read);
    if (result == CUPTI_SUCCESS)
        result = cupti.cuptiActivityRegisterCallbacks(buffer_provide, buffer_take);
    for (size_t i = 0; i < sizeof activities / sizeof *activities && result == CUPTI_SUCCESS; i++)
        result = cupti.cuptiActivityEnable(activities[i]);
    return result;
}

static void buffers_collect(void *unused)
{
    (void)unused;
    cupti.cuptiActivityFlushAll(0);
}

void operations_collect_if_due(struct journal *journal)
{
    static _Atomic uint64_t due_ns;
    uint64_t due = due_ns, now = clock_read_ns(CLOCK_MONOTONIC_COARSE);
    if (now < due || is_stopped || !atomic_compare_exchange_strong(&due_ns, &due, now + COLLECTION_PERIOD_NS))
        return;
    uint64_t start = journal_now_returning(journal);
    own_stack_run_large(buffers_collect, NULL);
    core_note_overhead(journal, start);
}

void operations_stop(void)
{
    cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    for (size_t i = 0; i < sizeof activities / sizeof *activities; i++)
        cupti.cuptiActivityDisable(activities[i]);
    is_stopped = true;
}
