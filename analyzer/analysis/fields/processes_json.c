#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/model/placement.h"
#include "analyzer/result/json_values.h"

/* NULL for an empty set. */
static json_t *cpu_set_json(const struct cpu_set *cpus)
{
    g_autofree uint32_t *list = cpu_set_list(cpus);
    return list ? json_indices(list, cpu_set_count(cpus)) : NULL;
}

/* Those that any of its threads might use. */
static json_t *cpus_json(const struct trace *trace, uint32_t rank)
{
    struct cpu_set all = {0}, cpus;
    for (uint32_t thread = 0; thread < trace->processes.items[rank].location_count; thread++) {
        cpu_set_parse(&cpus, location_cpus(trace, process_location(trace, rank, thread)) ?: "");
        cpu_set_join(&all, &cpus);
    }
    return cpu_set_json(&all);
}

static json_t *process_json(const struct trace *trace, uint32_t rank)
{
    json_t *object = json_pack("{si}", "rank", rank);
    json_t *cpus = cpus_json(trace, rank);
    if (cpus)
        json_object_set_new(object, "cpus", cpus);
    return object;
}

/* A predicted run has other times, and so no course. */
static void memory_add(json_t *list, const struct analysis *analysis)
{
    array_each (process, &analysis->trace->processes)
        if (process->peak_memory)
            json_object_set_new(json_array_get(list, process - analysis->trace->processes.items), "peak_memory",
                                json_integer((json_int_t)process->peak_memory));
    if (analysis->what_if.changes)
        return;
    array_each (memory, &analysis->memory.processes) {
        json_t *bytes = json_array();
        for (uint32_t bin = 0; bin < memory->bin_count; bin++)
            json_array_append_new(bytes, json_integer(memory->bins[bin]));
        json_object_set_new(json_array_get(list, memory->rank), "memory_course",
                            json_pack("{so so}", "interval", json_seconds(analysis->memory.interval), "bytes", bytes));
    }
}

json_t *processes_json(const struct analysis *analysis)
{
    json_t *list = json_array();
    for (uint32_t rank = 0; rank < analysis->trace->processes.count; rank++)
        json_array_append_new(list, process_json(analysis->trace, rank));
    memory_add(list, analysis);
    return list;
}

/* From a text such as "0,2 1,3". */
static json_t *cpu_sets_json(const char *text)
{
    json_t *list = text ? json_array() : NULL;
    for (struct cpu_set cpus; text && g_ascii_isdigit(*text); text += *text == ' ') {
        text = cpu_set_parse(&cpus, text);
        json_array_append_new(list, cpu_set_json(&cpus));
    }
    return list;
}

static json_t *node_json(const struct host *host)
{
    json_t *bindings = json_array();
    array_each (binding, &host->bindings)
        json_array_append_new(bindings, json_pack("{so so}", "cpus", cpu_set_json(binding->cpus), "locations",
                                                  json_indices(binding->locations.items, binding->locations.count)));
    struct cpu_set job;
    cpu_set_parse(&job, host->limits->job_cpus ?: "");
    return json_pack("{ss so* so* so* so* so}", "name", host->name, "cores", cpu_sets_json(host->limits->cores),
                     "numa_domains", cpu_sets_json(host->limits->numa_domains), "job_cpus", cpu_set_json(&job),
                     "cpu_limit", host->cpu_limit ? json_real(host->cpu_limit) : NULL, "bindings", bindings);
}

json_t *nodes_json(const struct trace *trace)
{
    struct placement placement = placement_find(trace);
    json_t *list = placement.hosts.count ? json_array() : NULL;
    array_each (host, &placement.hosts)
        json_array_append_new(list, node_json(host));
    placement_free(&placement);
    return list;
}
