/* The host's calls to CUDA, and what ties them to the streams. */
#include "recorder/finisher/adapters/cuda/streams.h"

/* nvcc links the runtime into the program, and generates a function or two around each launch. */
static const struct context *call_drop_runtime(const struct context *call, struct definitions *definitions)
{
    const struct context *caller = call->parent;
    while (caller && caller->parent &&
           g_regex_match_simple("^(libcudart_static_|__cuda|__device_stub_|__wrapper__device_stub_|cuda[A-Z])",
                                region_name(definitions, caller->region), G_REGEX_RAW, 0)) {
        /* The runtime's functions have no source, or that of its headers. A program's cudaCheck has its own. */
        const char *file = region_file(definitions, caller->region);
        if (g_str_has_prefix(region_name(definitions, caller->region), "cuda") && file &&
            !g_str_has_prefix(basename(file), "cuda_runtime"))
            break;
        caller = caller->parent;
    }
    return context_define(definitions, caller, call->region, call->position);
}

static void *world_open(const struct conversion *conversion, const struct rank *ranks, uint32_t rank_count)
{
    for (const struct rank *rank = ranks; rank < ranks + rank_count; rank++) {
        for (guint i = 0; i < rank->sites->len; i++) {
            struct site *site = &g_array_index(rank->sites, struct site, i);
            if (((const struct journal_site *)rank->process->sites->pdata[i])->paradigm == OTF2_PARADIGM_CUDA)
                site->context = call_drop_runtime(site->context, conversion->definitions);
        }
    }
    return conversion->definitions;
}

static void *process_open(G_GNUC_UNUSED void *world, struct converter *converter)
{
    if (!process_has_record(converter->rank->process, JOURNAL_CUDA_BEGIN))
        return NULL;
    struct streams *streams = g_new(struct streams, 1);
    streams_open(streams, converter);
    return streams;
}

static void process_close(void *streams)
{
    streams_close(streams);
    g_free(streams);
}

/* A call that launched nothing, such as one that was captured into a graph, gets no stream. */
static void call_describe_enter(void *state, const struct journal_head *head, OTF2_AttributeList *attributes)
{
    struct streams *streams = state;
    const struct journal_cuda_call *call = (const struct journal_cuda_call *)head;
    const struct journal_cuda_operation *first = gpu_record_find(streams->file.launches, call->launch);
    if (!first)
        return;
    OTF2_AttributeList_AddLocationRef(attributes, ATTRIBUTE_CUDA_STREAM,
                                      stream_locate(streams, first->stream, first->device));
    OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_LAUNCH, call->launch);
}

static void thread_take(void *state, struct thread *thread, const struct journal_head *head)
{
    struct streams *streams = state;
    const struct journal_cuda_call *call = (const struct journal_cuda_call *)head;
    OTF2_AttributeList *attributes = thread->location.attributes;
    if (thread->depth == 0 || OTF2_AttributeList_GetNumberOfElements(attributes) > 0)
        return;
    const struct journal_cuda_stream *stream =
        head->detail & CUDA_CALL_HAS_STREAM ? gpu_record_find(streams->file.streams, call->stream) : NULL;
    const struct journal_cuda_context *context =
        gpu_record_find(streams->file.contexts, stream ? stream->context : call->context);
    uint32_t device = context ? context->device : 0;
    if (head->detail & CUDA_CALL_HAS_STREAM)
        OTF2_AttributeList_AddLocationRef(attributes, ATTRIBUTE_CUDA_STREAM,
                                          stream_locate(streams, call->stream, device));
    if (head->detail & CUDA_CALL_HAS_EVENT)
        OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_CUDA_EVENT, call->event);
    if (head->detail & CUDA_CALL_AWAITS_CONTEXT && context)
        OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_DEVICE, device);
}

static const uint16_t sizes[UINT8_MAX + 1] = {[JOURNAL_CUDA_CALL] = sizeof(struct journal_cuda_call)};

const struct adapter cuda_adapter = {.first_kind = JOURNAL_CUDA_CALL,
                                     .last_kind = JOURNAL_CUDA_CALL,
                                     .sizes = sizes,
                                     .world_open = world_open,
                                     .process_open = process_open,
                                     .process_close = process_close,
                                     .call_describe_enter = call_describe_enter,
                                     .thread_take = thread_take};
