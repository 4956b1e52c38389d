#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/result/json_values.h"

json_t *devices_json(const struct analysis *analysis)
{
    const struct device_uses *uses = &analysis->diagnosis.devices;
    if (!uses->devices.count)
        return json_object();
    json_t *devices = json_array(), *kernels = json_array();
    array_each (use, &uses->devices) {
        const struct device *device = use->device;
        json_array_append_new(devices, json_pack("{ss si si so so so so}", "name", device->name, "rank", device->rank,
                                                 "number", device->number, "locations",
                                                 json_indices(device->streams.items, device->streams.count), "kernels",
                                                 json_seconds(use->kernels), "copies", json_seconds(use->copies),
                                                 "idle", json_seconds(use->idle)));
    }
    array_each (kernel, &uses->kernels)
        json_array_append_new(
            kernels,
            json_pack("{so so so sf sI so*}", "callpath", json_callpath(kernel->callpath), "callpaths",
                      callpaths_json(kernel->callpaths.items, kernel->callpaths.count), "time",
                      json_seconds(kernel->time), "share", kernel_share(kernel, &analysis->diagnosis.phase), "launches",
                      (json_int_t)kernel->samples, "gain", kernel->has_gain ? json_seconds(kernel->gain) : NULL));
    const struct device_efficiency *factors = &uses->efficiency;
    return json_pack("{so so s{sf sf sf sf}}", "devices", devices, "kernels", kernels, "device_efficiency", "parallel",
                     factors->parallel, "load_balance", factors->load_balance, "communication", factors->communication,
                     "orchestration", factors->orchestration);
}
