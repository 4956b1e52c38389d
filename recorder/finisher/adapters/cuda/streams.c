#include "recorder/finisher/adapters/cuda/streams.h"

#include "recorder/finisher/definitions/comms.h"
#include "recorder/finisher/symbols/spelling.h"

#include <stdio.h>

/* In the group of a process's window. */
enum { HOST_MEMBER = 0 };

/* The state of the writing, which takes one stream after the other. */
struct stream_writer {
    const struct streams *streams;
    OTF2_RmaWinRef window;
    OTF2_RegionRef *kernels; /* by the number of the name */
    OTF2_AttributeList *attributes;
    guint next_operation;
};

static const char *stream_kind_name(const struct gpu_file *file, uint32_t stream)
{
    static const char *const names[] = {
        [CUDA_STREAM_BLOCKING] = "blocking", [CUDA_STREAM_NON_BLOCKING] = "non-blocking", [CUDA_STREAM_NULL] = "null"};
    const struct journal_cuda_stream *record = gpu_record_find(file->streams, stream);
    return record && record->head.detail < G_N_ELEMENTS(names) ? names[record->head.detail] : "unknown";
}

static struct device_stream stream_describe(const struct gpu_file *file, uint32_t stream, uint32_t device)
{
    struct device_stream description = {.device = device};
    snprintf(description.name, sizeof description.name, "CUDA[%u:%u]", device, stream);
    g_strlcpy(description.kind, stream_kind_name(file, stream), sizeof description.kind);
    const struct journal_cuda_device *record = gpu_record_find(file->devices, device);
    if (record) {
        g_strlcpy(description.model, record->model, sizeof description.model);
        for (size_t i = 0; i < sizeof record->uuid; i++)
            snprintf(description.uuid + 2 * i, sizeof "ff", "%02x", record->uuid[i]);
    }
    return description;
}

OTF2_LocationRef stream_locate(struct streams *streams, uint32_t stream, uint32_t device)
{
    struct rank *rank = streams->converter->rank;
    uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(streams->indices, GUINT_TO_POINTER(stream)));
    if (index == 0) {
        struct device_stream description = stream_describe(&streams->file, stream, device);
        index = g_array_append_val(rank->streams, description)->len;
        g_hash_table_insert(streams->indices, GUINT_TO_POINTER(stream), GUINT_TO_POINTER(index));
    }
    return rank_location(rank, streams->converter->thread_count + index - 1);
}

/* The streams that have operations come first, and in the operations' order. */
void streams_open(struct streams *streams, struct converter *converter)
{
    *streams = (struct streams){converter, gpu_file_read(converter->rank->process), g_hash_table_new(NULL, NULL)};
    converter->rank->damaged |= streams->file.damaged;
    for (guint i = 0; i < streams->file.operations->len; i++) {
        const struct journal_cuda_operation *operation = streams->file.operations->pdata[i];
        stream_locate(streams, operation->stream, operation->device);
    }
}

/* ---- Events ---- */

/* Other tools know a kernel by this file. */
static OTF2_RegionRef kernel_define(const struct streams *streams, const char *symbol, OTF2_RegionRole role)
{
    g_autofree char *name = symbol_name_briefly(symbol, NULL);
    struct region_description region = {name, symbol, "CUDA_KERNEL", .role = role, .paradigm = OTF2_PARADIGM_CUDA};
    return region_define(streams->converter->conversion->definitions, &region);
}

/* A copy is a one-sided transfer between the host and a stream. */
static OTF2_RmaWinRef window_define(const struct converter *converter)
{
    const struct rank *rank = converter->rank;
    g_autofree OTF2_LocationRef *members = g_new(OTF2_LocationRef, rank->streams->len + 1);
    members[HOST_MEMBER] = rank_location(rank, 0);
    for (guint i = 0; i < rank->streams->len; i++)
        members[i + 1] = rank_location(rank, converter->thread_count + i);
    const struct conversion *conversion = converter->conversion;
    OTF2_CommRef comm =
        comms_define_threads(conversion->comms, OTF2_PARADIGM_CUDA, string_define(conversion->definitions, "CUDA"),
                             OTF2_UNDEFINED_COMM, members, rank->streams->len + 1);
    struct resource_counts counts;
    resource_counts_init(&counts, comms_resources(conversion->comms));
    OTF2_RmaWinRef window = resource_create(&counts, RESOURCE_WINDOW, comm, rank->number, "CUDA_WINDOW");
    resource_counts_clear(&counts);
    return window;
}

/* A kernel may be allowed to start while its predecessor is ending. A location cannot show that, so it starts after. */
static void operation_write(struct stream_writer *state, struct location *location, uint32_t member,
                            const struct journal_cuda_operation *operation)
{
    enum cuda_operation_kind kind = operation->head.detail;
    location_advance(location, converter_time(state->streams->converter, operation->start_time));
    uint64_t start = location->time, id = state->next_operation;
    location_advance(location, converter_time(state->streams->converter, operation->end_time));
    OTF2_AttributeList_AddUint32(state->attributes, ATTRIBUTE_LAUNCH, operation->launch);
    if (kind == CUDA_KERNEL || kind == CUDA_MEMSET) {
        OTF2_RegionRef region = kind == CUDA_KERNEL
                                    ? state->kernels[operation->subject]
                                    : kernel_define(state->streams, "[memset]", OTF2_REGION_ROLE_DATA_TRANSFER);
        OTF2_EvtWriter_Enter(location->writer, state->attributes, start, region);
        OTF2_EvtWriter_Leave(location->writer, NULL, location->time, region);
        return;
    }
    bool ends_on_host = kind == CUDA_COPY_TO_HOST || kind == CUDA_COPY_ON_HOST;
    (ends_on_host ? OTF2_EvtWriter_RmaPut
                  : OTF2_EvtWriter_RmaGet)(location->writer, state->attributes, start, state->window,
                                           kind == CUDA_COPY_ON_DEVICES ? member : HOST_MEMBER, operation->subject, id);
    OTF2_EvtWriter_RmaOpCompleteBlocking(location->writer, NULL, location->time, state->window, id);
}

static void stream_write(struct stream_writer *state, uint32_t index)
{
    const struct converter *converter = state->streams->converter;
    const GPtrArray *operations = state->streams->file.operations;
    struct rank *rank = converter->rank;
    struct location location = {.writer =
                                    OTF2_Archive_GetEvtWriter(converter->conversion->archive,
                                                              rank_location(rank, converter->thread_count + index))};
    const struct journal_cuda_operation *first =
        state->next_operation < operations->len ? operations->pdata[state->next_operation] : NULL;
    location_advance(&location, converter_time(converter, first ? first->start_time : rank->process->identity->time));
    OTF2_EvtWriter_RmaWinCreate(location.writer, NULL, location.time, state->window);
    for (; first && state->next_operation < operations->len; state->next_operation++) {
        const struct journal_cuda_operation *operation = operations->pdata[state->next_operation];
        if (operation->stream != first->stream)
            break;
        operation_write(state, &location, index + 1, operation);
    }
    OTF2_EvtWriter_RmaWinDestroy(location.writer, NULL, location.time, state->window);
    rank->end_time = MAX(rank->end_time, location.time);
    OTF2_EvtWriter_GetNumberOfEvents(location.writer,
                                     &g_array_index(rank->streams, struct device_stream, index).event_count);
    OTF2_Archive_CloseEvtWriter(converter->conversion->archive, location.writer);
}

static void streams_write(const struct streams *streams)
{
    const GPtrArray *symbols = streams->file.symbols;
    g_autofree OTF2_RegionRef *kernels = g_new(OTF2_RegionRef, symbols->len);
    struct stream_writer state = {streams, window_define(streams->converter), kernels, OTF2_AttributeList_New(), 0};
    for (guint i = 0; i < symbols->len; i++)
        kernels[i] = kernel_define(streams, symbols->pdata[i], OTF2_REGION_ROLE_FUNCTION);
    for (guint i = 0; i < streams->converter->rank->streams->len; i++)
        stream_write(&state, i);
    OTF2_AttributeList_Delete(state.attributes);
}

void streams_close(struct streams *streams)
{
    if (streams->converter->rank->streams->len > 0)
        streams_write(streams);
    g_hash_table_unref(streams->indices);
    gpu_file_clear(&streams->file);
}
