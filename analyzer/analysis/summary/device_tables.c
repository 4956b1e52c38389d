#include "analyzer/analysis/summary/summary.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

enum { MOST_DEVICES = 4, MOST_KERNELS = 5 };

static void append_device(GString *out, const char *name, const struct device_use *use)
{
    double duration = (double)MAX(use->kernels + use->copies + use->idle, 1);
    row_name_append(out, name);
    g_string_append_printf(out, "%7.1f%%%9.1f%%%9.1f%%\n", 100 * (double)use->kernels / duration,
                           100 * (double)use->copies / duration, 100 * (double)use->idle / duration);
}

static void append_named_device(GString *out, const char *lead, const struct trace *trace, const struct device_use *use)
{
    g_autofree char *where = name_of_locations(trace, use->device->streams.items, 1, false);
    g_autofree char *name =
        *lead ? g_strconcat(lead, where, NULL) : g_strdup_printf("%s (%s)", where, use->device->name);
    append_device(out, name, use);
}

static void append_devices(GString *out, const struct trace *trace, const struct device_uses *uses)
{
    g_string_append_printf(out, "%-*s%8s%10s%10s\n", NAME_COLUMNS + 2, "Devices, as a share of the run", "kernels",
                           "copies", "idle");
    if (uses->devices.count <= MOST_DEVICES) {
        array_each (use, &uses->devices)
            append_named_device(out, "", trace, use);
        return;
    }
    const struct device_use *most = uses->devices.items, *least = most;
    struct device_use mean = {0};
    patan_time count = (patan_time)uses->devices.count;
    array_each (use, &uses->devices) {
        most = use->kernels > most->kernels ? use : most;
        least = use->kernels < least->kernels ? use : least;
        mean = (struct device_use){NULL, mean.kernels + use->kernels / count, mean.copies + use->copies / count,
                                   mean.idle + use->idle / count};
    }
    g_autofree char *all = text_count(uses->devices.count, "device"), *name = g_strconcat("the mean of ", all, NULL);
    append_device(out, name, &mean);
    append_named_device(out, "most in kernels: ", trace, most);
    append_named_device(out, "least: ", trace, least);
}

static void append_kernels(GString *out, const struct analysis *analysis)
{
    const struct diagnosis *diagnosis = &analysis->diagnosis;
    const hotspot_array *kernels = &diagnosis->devices.kernels;
    for (size_t i = 0; i < MIN(kernels->count, MOST_KERNELS); i++) {
        const struct hotspot *kernel = &kernels->items[i];
        double share = kernel_share(kernel, &diagnosis->phase);
        if (share < SMALLEST_HOTSPOT_SHARE)
            break;
        if (i == 0)
            g_string_append_printf(out, "%-*s%8s%10s%10s%s\n", NAME_COLUMNS + 2,
                                   "Kernels (share: of all kernels' time)", "share", "launches", "each",
                                   kernel->has_gain ? "  gain if twice as fast" : "");
        g_autofree char *name = name_of_region(callpath_region(analysis->trace, kernel->callpath));
        g_autofree char *launches = text_number(kernel->samples),
                        *each = text_duration(kernel->time / MAX(kernel->samples, 1));
        row_name_append(out, name);
        g_string_append_printf(out, "%7.1f%%%10s%10s", 100 * share, launches, each);
        hotspot_gain_append(out, kernel, &diagnosis->phase);
        g_string_append_c(out, '\n');
    }
}

void device_tables_append(GString *out, const struct analysis *analysis)
{
    const struct device_uses *uses = &analysis->diagnosis.devices;
    if (!uses->devices.count || !analysis->diagnosis.phase.duration)
        return;
    append_devices(out, analysis->trace, uses);
    g_string_append_printf(
        out, "Device efficiency %.0f%% = load balance %.0f%% x kernels, not copies %.0f%% x kept busy %.0f%%\n",
        100 * uses->efficiency.parallel, 100 * uses->efficiency.load_balance, 100 * uses->efficiency.communication,
        100 * uses->efficiency.orchestration);
    append_kernels(out, analysis);
}
