/* The functions of devices' runtimes, and the regions that streams run. */
#include "analyzer/read/definitions/definitions.h"

#include "common/demangle.h"

#include <string.h>

#define GPU "(cuda|cu|hip(Drv|Ext|Module|ExtModule|HccModule)?)"
#define TARGET "!\\$omp target"

/* Each is for the start of a name. The first that fits counts. */
static const struct {
    const char *names;
    enum device_action action;
} rules[] = {
    {GPU "GraphLaunch|clEnqueueCommandBuffer", DEVICE_LAUNCH_GRAPH},
    {GPU "Launch(?!HostFunc)|clEnqueue(NDRangeKernel|Task)|acc_launch", DEVICE_LAUNCH},
    {GPU "Memcpy.*Async|" GPU "Memcpy(DtoD|Peer)|clEnqueue(Read|Write|Copy|Map|Unmap|SVMMemcpy)|acc_(up|down)load",
     DEVICE_START_COPY},
    {GPU "Memcpy(Hto|ToSymbol|ToArray)", DEVICE_COPY_TO},
    {GPU "Memcpy([DA]toH|FromSymbol|FromArray)", DEVICE_COPY_FROM},
    {GPU "Memcpy", DEVICE_COPY},
    /* The last two are Score-P's own, before a blocking copy. */
    {GPU "(Device|Ctx|Thread)Synchronize|cudaSynchronize|DEVICE SYNCHRONIZE", DEVICE_SYNC_ALL},
    {GPU "StreamSynchronize|clFinish|WAIT FOR COMMAND QUEUE|acc_wait", DEVICE_SYNC_STREAM},
    {GPU "EventSynchronize|clWaitForEvents", DEVICE_SYNC_EVENT},
    {GPU "(Event|Stream)Query|clGetEventInfo", DEVICE_QUERY},
    {GPU "EventRecord", DEVICE_RECORD_EVENT},
    {GPU "StreamWaitEvent", DEVICE_ORDER_STREAM},
    {TARGET, DEVICE_OFFLOAD},
};

enum { RULE_COUNT = G_N_ELEMENTS(rules) };

/* The constructs that keep data on a device while their body runs on the host. */
#define DATA_CONSTRUCTS "acc_data@|" TARGET " ?data"
/* On a stream, those that run no code. */
#define COPY_CONSTRUCTS TARGET " ?(update|data|enter|exit)"

static bool name_starts_with(const char *name, GRegex **expression, const char *names)
{
    if (g_once_init_enter(expression))
        g_once_init_leave(expression, g_regex_new(names, G_REGEX_ANCHORED, 0, NULL));
    return g_regex_match(*expression, name, 0, NULL);
}

/* Offloading is known by its names, since its paradigm has had several numbers. */
void region_classify_for_device(struct region *region, OTF2_Paradigm paradigm, OTF2_RegionRole role)
{
    static GRegex *expressions[RULE_COUNT], *data_constructs;
    if (g_str_has_prefix(region->name, "!$omp target") || g_str_has_prefix(region->name, "!$omp offloading"))
        region->paradigm = PATAN_DEVICE;
    if (region->paradigm != PATAN_DEVICE)
        return;
    if (role == OTF2_REGION_ROLE_ARTIFICIAL || paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM) {
        region->kind = METRIC_OVERHEAD;
    } else if (name_starts_with(region->name, &data_constructs, DATA_CONSTRUCTS)) {
        region->role = ROLE_DEVICE_DATA;
        region->paradigm = PATAN_USER;
    } else {
        region->kind = METRIC_DEVICE_RUNTIME;
        region->role = ROLE_DEVICE_CALL;
        for (size_t i = 0; i < RULE_COUNT && !region->device_action; i++)
            if (name_starts_with(region->name, &expressions[i], rules[i].names))
                region->device_action = rules[i].action;
    }
}

/* OpenMP's constructs have one definition for the host and the device, so every region gets a second for streams. */
static void stream_region_add(struct trace *trace, struct region on_host)
{
    static GRegex *copy_constructs;
    g_autofree char *name = g_str_has_prefix(on_host.name, "_Z") ? abi_demangle(on_host.name, NULL, NULL, NULL) : NULL;
    bool is_copy = name_starts_with(on_host.name, &copy_constructs, COPY_CONSTRUCTS);
    *array_push(&trace->regions) = (struct region){
        name && g_utf8_validate(name, -1, NULL) ? g_string_chunk_insert_const(trace->strings, name) : on_host.name,
        /* Without a line, the file is only Score-P's word for the paradigm. */
        on_host.line ? on_host.file : NULL, on_host.line, is_copy ? METRIC_DEVICE_COPIES : METRIC_DEVICE_KERNELS,
        .paradigm = PATAN_DEVICE};
}

void device_regions_add(struct definitions *definitions)
{
    struct trace *trace = definitions->trace;
    uint32_t count = definitions->first_stream_region = trace->regions.count;
    for (uint32_t region = 0; trace->devices.count && region < count; region++)
        stream_region_add(trace, trace->regions.items[region]);
    definitions->staging_region = trace->regions.count;
    *array_push(&trace->regions) =
        (struct region){"(staging copies)", .kind = METRIC_DEVICE_RUNTIME, .paradigm = PATAN_DEVICE};
    definitions->first_copy_region = trace->regions.count;
    static const char *const names[] = {"(copy to device)", "(copy from device)"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(names); i++)
        *array_push(&trace->regions) = (struct region){
            names[i % 2], .kind = i / 2 ? METRIC_DEVICE_RUNTIME : METRIC_DEVICE_COPIES, .paradigm = PATAN_DEVICE};
}
