#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/model/cpu_set.h"
#include "analyzer/result/json_values.h"

/* Those that any of its threads might use. */
static json_t *cpus_json(const struct trace *trace, uint32_t rank)
{
    struct cpu_set all = {0}, cpus;
    for (uint32_t thread = 0; thread < trace->processes.items[rank].location_count; thread++) {
        cpu_set_parse(&cpus, location_cpus(trace, process_location(trace, rank, thread)) ?: "");
        cpu_set_join(&all, &cpus);
    }
    g_autofree uint32_t *list = cpu_set_list(&all);
    return list ? json_indices(list, cpu_set_count(&all)) : NULL;
}

static json_t *process_json(const struct trace *trace, uint32_t rank)
{
    json_t *object = json_pack("{si}", "rank", rank);
    json_t *cpus = cpus_json(trace, rank);
    if (cpus)
        json_object_set_new(object, "cpus", cpus);
    return object;
}

json_t *processes_json(const struct analysis *analysis)
{
    json_t *list = json_array();
    for (uint32_t rank = 0; rank < analysis->trace->processes.count; rank++)
        json_array_append_new(list, process_json(analysis->trace, rank));
    return list;
}
