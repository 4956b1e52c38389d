#include "analyzer/findings/device_uses.h"

#include "analyzer/model/devices.h"
#include "analyzer/replay/sum_table.h"

enum { MOST_KERNELS = 20 };

static void devices_measure(struct device_uses *uses, const struct findings_input *input, patan_time duration)
{
    const struct trace *trace = input->trace;
    g_autofree struct device_use *all = g_new0(struct device_use, trace->devices.count);
    array_each (statistic, input->statistics) {
        uint32_t device = trace->locations.items[statistic->location].info.device;
        if (statistic->kind == STATISTIC_IN_KERNELS)
            all[device].kernels = MIN(statistic->value, duration);
        else if (statistic->kind == STATISTIC_BUSY)
            all[device].copies = MIN(statistic->value, duration);
    }
    array_each (device, &trace->devices) {
        struct device_use use = all[device - trace->devices.items];
        if (device_is_used(trace, device))
            *array_push(&uses->devices) =
                (struct device_use){device, use.kernels, use.copies - use.kernels, duration - use.copies};
    }
}

static struct device_efficiency efficiency_of(const struct device_uses *uses, patan_time duration)
{
    double mean = 0, most = 0, busiest = (double)device_uses_longest(uses);
    array_each (use, &uses->devices) {
        mean += (double)use->kernels / (double)uses->devices.count;
        most = MAX(most, (double)use->kernels);
    }
    return (struct device_efficiency){mean / (double)MAX(duration, 1), most ? mean / most : 1,
                                      busiest ? most / busiest : 1, busiest / (double)MAX(duration, 1)};
}

/* A kernel counts with the regions inside it, from wherever it is launched. */
static hotspot_array kernels_find(const struct findings_input *input, const struct working_phase *phase)
{
    const struct call_node *nodes = input->trace->tree.nodes.items;
    size_t count = input->trace->tree.nodes.count;
    g_autofree uint32_t *kernel_of = g_new0(uint32_t, count);
    g_autofree patan_time *times = g_new0(patan_time, count);
    hotspot_array kernels = {0};
    struct id_map index_by_name = {0};
    for (uint32_t callpath = OUTSIDE + 1; callpath < count; callpath++) {
        if (nodes[callpath].kind != METRIC_DEVICE_KERNELS || nodes[callpath].is_excluded)
            continue;
        uint32_t outermost = kernel_of[callpath] = kernel_of[nodes[callpath].parent] ?: callpath;
        struct hotspot *kernel =
            array_find_or_add(&kernels, &index_by_name, (uintptr_t)callpath_region(input->trace, outermost)->name,
                              .callpath = outermost, .loop = NONE);
        *array_push(&kernel->callpaths) = callpath;
        kernel->time = sum_saturated(kernel->time, phase->computation[callpath]);
        kernel->samples += outermost == callpath ? cube_sum(input->cube, METRIC_VISITS, callpath) : 0;
        times[outermost] = sum_saturated(times[outermost], phase->computation[callpath]);
        if (times[outermost] > kernel->callpath_time) {
            kernel->callpath = outermost;
            kernel->callpath_time = times[outermost];
        }
    }
    id_map_free(&index_by_name);
    array_sort(&kernels, a->time > b->time);
    while (kernels.count > MOST_KERNELS || (kernels.count && !array_last(&kernels)->time)) {
        array_free(&array_last(&kernels)->callpaths);
        kernels.count--;
    }
    return kernels;
}

void device_uses_measure(struct device_uses *uses, const struct findings_input *input,
                         const struct working_phase *phase)
{
    *uses = (struct device_uses){0};
    if (!input->trace->devices.count)
        return;
    devices_measure(uses, input, phase->duration);
    uses->efficiency = efficiency_of(uses, phase->duration);
    uses->kernels = kernels_find(input, phase);
}

void device_uses_free(struct device_uses *uses)
{
    array_free(&uses->devices);
    hotspots_free(&uses->kernels);
}

patan_time device_uses_longest(const struct device_uses *uses)
{
    patan_time longest = 0;
    array_each (use, &uses->devices)
        longest = MAX(longest, use->kernels + use->copies);
    return longest;
}

patan_time device_uses_in_turn(const struct device_uses *uses)
{
    patan_time most = 0, sum = 0, longest = 0;
    array_each (use, &uses->devices) {
        if (use > uses->devices.items && use[-1].device->rank != use->device->rank)
            sum = longest = 0;
        sum = sum_saturated(sum, use->kernels + use->copies);
        longest = MAX(longest, use->kernels + use->copies);
        most = MAX(most, sum - longest);
    }
    return most;
}
