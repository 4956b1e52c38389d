// The driver and CUPTI in one library, for a machine without a GPU. It has one stream, on which kernels follow each
// other and take as many microseconds as they are told. It is compiled as C++, against CUPTI's own headers.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <cupti.h>
#include <dlfcn.h>
#include <time.h>
#include <vector>

enum { STREAM = 7, CONTEXT = 1 };
static const char *const names[] = {NULL, "cuLaunchKernel", "cuStreamSynchronize", "cuStreamQuery", "cuMemcpyDtoH_v2"};
enum { LAUNCH = 1, SYNCHRONIZE, QUERY, COPY, FUNCTION_COUNT };

static CUpti_CallbackFunc subscriber;
static bool is_enabled[FUNCTION_COUNT];
static CUpti_TimestampCallbackFunc read_time;
static CUpti_BuffersCallbackRequestFunc provide;
static CUpti_BuffersCallbackCompleteFunc take;
static uint32_t correlation;

union record {
    CUpti_Activity any;
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityContext context;
    CUpti_ActivityStream stream;
};
static std::vector<record> &records = *new std::vector<record>;

// The stream's work takes place when the host waits for it.
static std::vector<record> &queue = *new std::vector<record>;

static void queue_run()
{
    for (record &work : queue) {
        bool is_kernel = work.any.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
        uint64_t start = read_time ? read_time() : 0;
        timespec pause = {0, 1000L * (is_kernel ? work.kernel.gridX : 100)};
        while (nanosleep(&pause, &pause) != 0) {
        }
        uint64_t end = read_time ? read_time() : 0;
        if (is_kernel)
            work.kernel.start = start, work.kernel.end = end;
        else
            work.copy.start = start, work.copy.end = end;
        records.push_back(work);
    }
    queue.clear();
}

template <typename Body> static CUresult call(unsigned id, Body body)
{
    void *handles[2] = {};
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData data = {CUPTI_API_ENTER, names[id], handles, &result, NULL, NULL, CONTEXT, NULL, ++correlation};
    if (subscriber && is_enabled[id])
        subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    result = body();
    data.callbackSite = CUPTI_API_EXIT;
    if (subscriber && is_enabled[id])
        subscriber(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    return result;
}

CUresult cuInit(unsigned)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path ? dlopen(path, RTLD_NOW) : NULL;
    auto start = tool ? (int (*)())dlsym(tool, "InitializeInjection") : NULL;
    if (start)
        start();
    records.push_back({.context = {CUPTI_ACTIVITY_KIND_CONTEXT, CONTEXT, 3, 0, STREAM}});
    records.push_back(
        {.stream = {CUPTI_ACTIVITY_KIND_STREAM, CONTEXT, STREAM, 0, CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL}});
    return CUDA_SUCCESS;
}

extern "C" CUresult launch(const char *symbol, int microseconds)
{
    return call(LAUNCH, [&] {
        queue.push_back({.kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    .deviceId = 3,
                                    .streamId = STREAM,
                                    .gridX = microseconds,
                                    .correlationId = correlation,
                                    .name = symbol}});
        return CUDA_SUCCESS;
    });
}

CUresult cuStreamSynchronize(CUstream)
{
    return call(SYNCHRONIZE, [] { return queue_run(), CUDA_SUCCESS; });
}

CUresult cuStreamQuery(CUstream)
{
    return call(QUERY, [] { return queue.empty() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY; });
}

CUresult cuMemcpyDtoH(void *, CUdeviceptr, size_t bytes)
{
    return call(COPY, [&] {
        queue.push_back({.copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                                  .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
                                  .bytes = bytes,
                                  .deviceId = 3,
                                  .streamId = STREAM,
                                  .correlationId = correlation}});
        return queue_run(), CUDA_SUCCESS;
    });
}

// ---- CUPTI ----

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *, CUpti_CallbackFunc callback, void *)
{
    if (subscriber)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    return subscriber = callback, CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle)
{
    std::fill_n(is_enabled, FUNCTION_COUNT, false);
    return subscriber = NULL, CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain, uint32_t id, const char **name)
{
    return id < FUNCTION_COUNT ? (*name = names[id], CUPTI_SUCCESS) : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle, CUpti_CallbackDomain, CUpti_CallbackId id)
{
    return is_enabled[id] = enable, CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext, CUstream, uint8_t, uint32_t *id)
{
    return *id = STREAM, CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc callback)
{
    return read_time = callback, CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete)
{
    return provide = request, take = complete, CUPTI_SUCCESS;
}

// The latest come first, as no order is promised.
CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    if (flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
        records.insert(records.end(), queue.begin(), queue.end());
    while (!records.empty()) {
        uint8_t *buffer;
        size_t size, limit, used = 0;
        provide(&buffer, &size, &limit);
        for (; !records.empty() && used + sizeof(record) <= size; used += sizeof(record), records.pop_back())
            memcpy(buffer + used, &records.back(), sizeof(record));
        take(NULL, 0, buffer, size, used);
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, CUpti_Activity **activity)
{
    uint8_t *next = *activity ? (uint8_t *)*activity + sizeof(record) : buffer;
    return next < buffer + used ? (*activity = (CUpti_Activity *)next, CUPTI_SUCCESS) : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t *dropped)
{
    return *dropped = 0, CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char **)
{
    return CUPTI_SUCCESS;
}
CUptiResult cuptiGetContextId(CUcontext, uint32_t *)
{
    return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityEnable(CUpti_ActivityKind)
{
    return CUPTI_SUCCESS;
}
CUptiResult cuptiActivityDisable(CUpti_ActivityKind)
{
    return CUPTI_SUCCESS;
}
