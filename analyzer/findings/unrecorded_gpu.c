#include "analyzer/findings/unrecorded_gpu.h"

#include "analyzer/findings/names.h"
#include "analyzer/replay/sum_table.h"
#include "analyzer/support/text.h"

enum { NOTABLE_PERCENT = 5 };

uint32_t unrecorded_gpu_main_call(const struct findings_input *input, uint32_t metric)
{
    const struct trace *trace = input->trace;
    g_autofree int64_t *sums = g_new0(int64_t, trace->tree.nodes.count);
    uint32_t largest = OUTSIDE;
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++) {
        if (!callpath_is_in_unrecorded_gpu(trace, callpath))
            continue;
        uint32_t call = callpath_region(trace, callpath)->role == ROLE_OFF_CPU
                            ? trace->tree.nodes.items[callpath].parent
                            : callpath;
        sums[call] = sum_saturated(sums[call], cube_sum(input->cube, metric, callpath));
        largest = sums[call] > sums[largest] ? call : largest;
    }
    return largest == OUTSIDE ? NONE : largest;
}

/* One thread may drive the GPU for many, so its time is held against the run's duration. */
struct unrecorded_gpu unrecorded_gpu_measure(const struct findings_input *input, const struct working_phase *phase)
{
    const struct trace *trace = input->trace;
    struct unrecorded_gpu gpu = {trace->run.unrecorded_gpu, .call = NONE};
    if (!gpu.runtime)
        return gpu;
    g_autofree int64_t *times = g_new0(int64_t, trace->locations.count);
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++)
        cube_add_row(input->cube, METRIC_DEVICE_RUNTIME, callpath, times);
    for (size_t i = 0; i < trace->locations.count; i++)
        gpu.longest = MAX(gpu.longest, times[i]);
    gpu.call = unrecorded_gpu_main_call(input, METRIC_DEVICE_RUNTIME);
    gpu.is_untimed = !trace->sample_period && !input->cube->totals[METRIC_SAMPLES] && gpu.call == NONE;
    gpu.is_notable =
        gpu.is_untimed || (gpu.call != NONE && (double)gpu.longest * 100 >= (double)phase->duration * NOTABLE_PERCENT);
    return gpu;
}

char *unrecorded_gpu_text(const struct unrecorded_gpu *gpu, const struct working_phase *phase,
                          const struct trace *trace)
{
    if (!gpu->is_notable)
        return NULL;
    if (gpu->is_untimed)
        return g_strdup_printf(
            "The program used %s, but the GPU was not recorded. Without samples, any waiting for it counts as "
            "computation, so the run has no efficiency. To tell the two apart, record without --sample 0 and "
            "--enter-leave. To see kernels and copies, record with Score-P, whose archives patan analyses too.",
            gpu->runtime);
    g_autofree char *call = name_with_source(trace, gpu->call), *caller = name_of_caller(trace, gpu->call);
    g_autofree char *longest = text_duration(gpu->longest), *duration = text_duration(phase->duration);
    g_autofree char *on_one =
        phase->threads > 1 ? g_strdup_printf(" (on one thread, %s of %s)", longest, duration) : NULL;
    return g_strdup_printf(
        "The GPU was not recorded, and %.1f%% of the run%s lay inside the runtime of %s, most in %s from `%s`. That is "
        "probably waiting for the device. The run therefore has no efficiency, and any saving assumes that this time "
        "stays as it is. To see kernels and copies, record with Score-P, whose archives patan analyses too.",
        100 * working_phase_share(phase, phase->totals[METRIC_DEVICE_RUNTIME]), on_one ?: "", gpu->runtime, call,
        caller);
}
