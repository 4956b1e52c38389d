#include "recorder/inject/adapters/cuda/cupti/calls.h"

#include "recorder/format/cuda.h"
#include "recorder/inject/adapters/cuda/cupti/operations.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/core/polls.h"
#include "recorder/inject/support/own_stack.h"

#include <otf2/OTF2_Definitions.h>
#include <string.h>

/* The driver has about 800 functions. */
enum { FUNCTIONS_MAX = 2048 };

enum { IS_POLL = 1, WAITS = 2 };

/* Every parameter up to the last that is read here is a handle. */
struct function_kind {
    const char *beginning; /* of the name, which may go on with a version or a variant */
    unsigned traits;
    unsigned stream, event; /* positions among the parameters, from 1 */
};

/* What can start work, wait for it, or take long. A framework makes dozens of other calls for each kernel. */
static const struct function_kind kinds[] = {
    {"cuEventRecord", 0, .event = 1, .stream = 2},
    {"cuStreamWaitEvent", 0, .stream = 1, .event = 2},
    {"cuEventSynchronize", WAITS, .event = 1},
    {"cuStreamSynchronize", WAITS, .stream = 1},
    {"cuCtxSynchronize", .traits = WAITS},
    {"cuEventQuery", IS_POLL, .event = 1},
    {"cuStreamQuery", IS_POLL, .stream = 1},
    {"cuStreamWaitValue", 0, .stream = 1},
    {"cuStreamWriteValue", 0, .stream = 1},
    {"cuLaunchHostFunc", 0, .stream = 1},
    {"cuStreamAddCallback", 0, .stream = 1},
    {"cuGraphLaunch", 0, .stream = 2},
    {"cuMemcpyDtoH", .traits = WAITS},
    {.beginning = "cuLaunch"},
    {.beginning = "cuMemcpy"},
    {.beginning = "cuMemset"},
    {.beginning = "cuMemPrefetch"},
    {.beginning = "cuMemAlloc"},
    {.beginning = "cuMemFree"},
    {.beginning = "cuMemHostAlloc"},
    {.beginning = "cuMemHostRegister"},
    {.beginning = "cuMemHostUnregister"},
    {.beginning = "cuMemCreate"},
    {.beginning = "cuMemSetAccess"},
    {.beginning = "cuMemUnmap"},
    {.beginning = "cuMemRelease"},
    {.beginning = "cuModuleLoad"},
    {.beginning = "cuModuleUnload"},
    {.beginning = "cuModuleGetFunction"},
    {.beginning = "cuLibraryLoad"},
    {.beginning = "cuLibraryGetModule"},
    {.beginning = "cuLinkAdd"},
    {.beginning = "cuLinkComplete"},
    {.beginning = "cuGraphInstantiate"},
    {.beginning = "cuGraphUpload"},
    {.beginning = "cuCtxCreate"},
    {.beginning = "cuCtxDestroy"},
    {.beginning = "cuDevicePrimaryCtxRe"},
};

static struct function {
    struct region region;
    const struct function_kind *kind;
    bool has_per_thread_stream; /* a stream of 0 means the calling thread's, not the null stream */
} functions[FUNCTIONS_MAX];

static CUpti_SubscriberHandle subscriber;

/* The outermost call in progress. A library that hooks the driver may make others within it. */
static THREAD_LOCAL struct {
    unsigned depth;
    struct journal *journal; /* NULL if it is not recorded */
    struct poll poll;
} current;

static struct journal_cuda_call call_describe(const struct function *function, const CUpti_CallbackData *data)
{
    const struct function_kind *kind = function->kind;
    void *const *handles = data->functionParams;
    struct journal_cuda_call call = {.launch = data->correlationId, .context = data->contextUid};
    unsigned detail = 0;
    if (kind->stream && cupti.cuptiGetStreamIdEx(data->context, handles[kind->stream - 1],
                                                 function->has_per_thread_stream, &call.stream) == CUPTI_SUCCESS)
        detail |= CUDA_CALL_HAS_STREAM;
    if (kind->event) {
        call.event = (uintptr_t)handles[kind->event - 1];
        detail |= CUDA_CALL_HAS_EVENT;
    }
    if (kind->traits & WAITS && strstr(kind->beginning, "Ctx")) {
        /* Its second version takes a context, for which NULL is the current one. */
        if (strstr(function->region.name, "_v2") && handles[0])
            cupti.cuptiGetContextId(handles[0], &call.context);
        detail |= CUDA_CALL_AWAITS_CONTEXT;
    }
    call.head = journal_head_make((enum journal_kind)JOURNAL_CUDA_CALL, detail, sizeof call);
    return call;
}

static void call_enter(const struct function *function, const CUpti_CallbackData *data, void *const *frame)
{
    struct journal *journal = current.journal = core_functions.enter(&function->region, frame);
    if (!journal)
        return;
    current.poll = poll_begin(journal);
    *(struct journal_cuda_call *)journal_reserve(journal, sizeof(struct journal_cuda_call)) =
        call_describe(function, data);
    journal_commit(journal, sizeof(struct journal_cuda_call));
    current.poll.call_length = journal->length;
}

static void call_return(const struct function *function, CUresult result)
{
    struct journal *journal = current.journal;
    if (function->kind->traits & IS_POLL && result == CUDA_ERROR_NOT_READY) {
        poll_return_fruitless(journal, &current.poll);
        return;
    }
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_moment, JOURNAL_RETURN, result == CUDA_SUCCESS ? 0 : JOURNAL_RETURN_FAILED,
                   .time = journal_now_returning(journal));
    /* After a wait the operations are complete, and CUPTI hands over no others. */
    if (function->kind->traits & (WAITS | IS_POLL))
        operations_collect_if_due(journal);
}

static void call_observe(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *argument)
{
    (void)unused;
    const CUpti_CallbackData *data = argument;
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= FUNCTIONS_MAX || !functions[id].kind || own_stack_is_in_use())
        return;
    if (data->callbackSite == CUPTI_API_ENTER) {
        if (current.depth++ == 0)
            call_enter(&functions[id], data, __builtin_frame_address(0));
    } else if (current.depth > 0 && --current.depth == 0 && current.journal) {
        call_return(&functions[id], *(const CUresult *)data->functionReturnValue);
    }
}

static const struct function_kind *kind_find(const char *name)
{
    for (const struct function_kind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++)
        if (strncmp(name, kind->beginning, strlen(kind->beginning)) == 0)
            return kind;
    return NULL;
}

/* The functions are chosen by name, so that those of a CUPTI that is newer than our headers are recorded too. */
CUptiResult calls_start(void)
{
    CUptiResult result = cupti.cuptiSubscribe(&subscriber, call_observe, NULL);
    for (uint32_t id = 1; id < FUNCTIONS_MAX && result == CUPTI_SUCCESS; id++) {
        const char *name = NULL;
        if (cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS || !name)
            continue;
        functions[id] = (struct function){
            {name, OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_WRAPPER}, kind_find(name), strstr(name, "_ptsz")};
        if (functions[id].kind)
            cupti.cuptiEnableCallback(true, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    return result;
}

void calls_stop(void)
{
    cupti.cuptiUnsubscribe(subscriber);
}
