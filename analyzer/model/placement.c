#include "analyzer/model/placement.h"

/* Threads that together used more than the limit cannot have shared it: each process had its own. */
static double cpu_limit_find(const struct host *host, patan_time duration)
{
    const double tolerance = 1.2;
    double limit = host->limits->cpu_limit ? g_ascii_strtod(host->limits->cpu_limit, NULL) / 1000 : 0;
    return limit > 0 && (double)host->cpu_time <= tolerance * limit * (double)duration ? limit : 0;
}

struct placement placement_find(const struct trace *trace)
{
    struct placement placement = {.cpu_sets = g_ptr_array_new_with_free_func(g_free)};
    struct id_map host_by_name = {0}, set_by_name = {0}, binding_by_pair = {0};
    array_each (location, &trace->locations) {
        const char *cpus = location_cpus(trace, location);
        if (!cpus || !location_is_active_thread(location))
            continue;
        uint32_t set = id_map_number(&set_by_name, (uintptr_t)cpus);
        if (set == placement.cpu_sets->len) {
            g_ptr_array_add(placement.cpu_sets, g_new(struct cpu_set, 1));
            cpu_set_parse(placement.cpu_sets->pdata[set], cpus);
        }
        if (!cpu_set_count(placement.cpu_sets->pdata[set]))
            continue;
        struct host *host = array_find_or_add(&placement.hosts, &host_by_name, (uintptr_t)location->info.node,
                                              .name = location->info.node,
                                              .limits = &trace->processes.items[location->info.rank].limits);
        uint64_t pair = id_pair(host - placement.hosts.items, set);
        if (id_map_get(&binding_by_pair, pair) == NONE) {
            id_map_put(&binding_by_pair, pair, host->bindings.count);
            *array_push(&host->bindings) = (struct binding){.cpus = placement.cpu_sets->pdata[set]};
        }
        struct binding *binding = &host->bindings.items[id_map_get(&binding_by_pair, pair)];
        *array_push(&binding->locations) = location - trace->locations.items;
        cpu_set_join(&host->cpus, binding->cpus);
        host->thread_count++;
        host->cpu_time += MIN(location->facts.cpu_time, INT64_MAX - host->cpu_time);
    }
    patan_time duration = placement.hosts.count ? trace_duration(trace) : 0;
    array_each (host, &placement.hosts)
        host->cpu_limit = cpu_limit_find(host, duration);
    id_map_free(&host_by_name);
    id_map_free(&set_by_name);
    id_map_free(&binding_by_pair);
    return placement;
}

void placement_free(struct placement *placement)
{
    array_each (host, &placement->hosts) {
        array_each (binding, &host->bindings)
            array_free(&binding->locations);
        array_free(&host->bindings);
    }
    array_free(&placement->hosts);
    g_ptr_array_unref(placement->cpu_sets);
}
