/* A program with NVTX ranges that knows nothing of tracerec. */
#include <pthread.h>
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

static void *range_end(void *range)
{
    nvtxRangeEnd(*(nvtxRangeId_t *)range);
    return NULL;
}

int main(void)
{
    nvtxRangePushA("outer");
    nvtxRangePushW(L"wide \u00e9\u20ac");
    nvtxRangePop();
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(domain, "registered")};
    nvtxDomainRangePushEx(domain, &event);
    nvtxDomainRangePop(nvtxDomainCreateA("library"));

    nvtxRangeId_t range = nvtxRangeStartA("overlapping");
    nvtxRangePop();
    pthread_t thread;
    pthread_create(&thread, NULL, range_end, &range);
    pthread_join(thread, NULL);
    nvtxMarkA("no range");
    nvtxDomainRangeEnd(domain, nvtxDomainRangeStartEx(domain, &event));
    return 0;
}
#endif
