#include "analyzer/read/definitions/definitions.h"

#include "analyzer/support/sort.h"

/* An accelerator's streams count as locations of the process that drives it. */
static OTF2_LocationGroupRef owning_process(const struct raw_definitions *raw, const struct raw_location *location)
{
    const struct raw_process *process = definition_find(&raw->processes, location->process);
    return process && process->creator != OTF2_UNDEFINED_LOCATION_GROUP ? process->creator : location->process;
}

static struct id_map ranks_assign(const struct raw_definitions *raw)
{
    struct id_map rank_by_process = {0}, inhabited = {0};
    array_each (id, &raw->paradigm_locations[OTF2_PARADIGM_MPI]) {
        const struct raw_location *location = definition_find(&raw->locations, *id);
        if (location)
            id_map_number(&rank_by_process, owning_process(raw, location));
    }
    array_each (location, &raw->locations)
        id_map_put(&inhabited, owning_process(raw, location), 0);
    array_each (process, &raw->processes)
        if (id_map_get(&inhabited, process->id) != NONE)
            id_map_number(&rank_by_process, process->id);
    array_each (location, &raw->locations)
        id_map_number(&rank_by_process, owning_process(raw, location));
    id_map_free(&inhabited);
    return rank_by_process;
}

static const char *node_name(const struct raw_definitions *raw, OTF2_LocationGroupRef id)
{
    const struct raw_process *process = definition_find(&raw->processes, id);
    const struct raw_node *node = process ? definition_find(&raw->nodes, process->node) : NULL;
    return node ? raw_string(raw, node->name, "unknown") : "unknown";
}

static patan_location_kind location_kind(OTF2_LocationType type)
{
    return type == OTF2_LOCATION_TYPE_METRIC               ? PATAN_SENSOR
           : type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ? PATAN_ACCELERATOR
                                                           : PATAN_THREAD;
}

static const char *property_text(const struct raw_definitions *raw, const struct raw_property *property,
                                 const char *name)
{
    bool is_it = property->type == OTF2_TYPE_STRING && strcmp(raw_string(raw, property->name, ""), name) == 0;
    return is_it ? raw_string(raw, property->value, NULL) : NULL;
}

static void limits_resolve(struct trace *trace, const struct raw_definitions *raw, const struct id_map *rank_by_process)
{
    struct id_map cores_by_node = {0}, domains_by_node = {0};
    array_each (property, &raw->node_properties) {
        if (property_text(raw, property, "tracerec::cores"))
            id_map_put(&cores_by_node, property->owner, property->value);
        if (property_text(raw, property, "tracerec::numa_domains"))
            id_map_put(&domains_by_node, property->owner, property->value);
    }
    array_each (process, &raw->processes) {
        uint32_t rank = id_map_get(rank_by_process, process->id);
        if (rank >= trace->processes.count)
            continue;
        struct process_limits *limits = &trace->processes.items[rank].limits;
        limits->cores = raw_string(raw, id_map_get(&cores_by_node, process->node), NULL);
        limits->numa_domains = raw_string(raw, id_map_get(&domains_by_node, process->node), NULL);
    }
    id_map_free(&cores_by_node);
    id_map_free(&domains_by_node);
    array_each (property, &raw->process_properties) {
        uint32_t rank = id_map_get(rank_by_process, property->owner);
        if (rank >= trace->processes.count)
            continue;
        struct process_limits *limits = &trace->processes.items[rank].limits;
        limits->job_cpus = property_text(raw, property, "tracerec::job_cpus") ?: limits->job_cpus;
        limits->cpu_limit = property_text(raw, property, "tracerec::cpu_limit") ?: limits->cpu_limit;
        limits->launcher = property_text(raw, property, "tracerec::launcher") ?: limits->launcher;
    }
}

static const char *device_model(const struct raw_definitions *raw, OTF2_SystemTreeNodeRef node)
{
    const char *model = NULL;
    array_each (property, &raw->node_properties)
        model = model ?: property->owner == node ? property_text(raw, property, "Device name") : NULL;
    return model;
}

/* Before OTF2 3 only a stream's name tells its device: "CUDA[1:7]" is stream 7 of device 1. */
static void device_resolve(struct definitions *definitions, struct location *stream, GHashTable *device_by_key)
{
    const struct raw_definitions *raw = &definitions->raw;
    struct trace *trace = definitions->trace;
    struct process *process = array_last(&trace->processes);
    const struct raw_location *location = definition_find(&raw->locations, stream->archive_id);
    const struct raw_process *group = location ? definition_find(&raw->processes, location->process) : NULL;
    const struct raw_process *owner = group ? definition_find(&raw->processes, group->creator) : NULL;
    bool has_node = owner && owner->node != group->node;
    const char *colon = strrchr(stream->name, ':');
    g_autofree char *name = colon && strchr(stream->name, '[')
                                ? g_strdup_printf("%.*s]", (int)(colon - stream->name), stream->name)
                                : g_strdup(stream->name);
    char *key = has_node ? g_strdup_printf("%u#%u", stream->info.rank, group->node)
                         : g_strdup_printf("%u %s", stream->info.rank, name);
    stream->info.device = index_of_equal(device_by_key, key, trace->devices.count);
    if (stream->info.device == trace->devices.count)
        *array_push(&trace->devices) = (struct device){(has_node ? device_model(raw, group->node) : NULL)
                                                           ?: g_string_chunk_insert_const(trace->strings, name),
                                                       stream->info.rank, .number = process->device_count++};
    uint32_t index = stream - trace->locations.items;
    *array_push(&trace->devices.items[stream->info.device].streams) = index;
    id_map_put(&definitions->stream_by_id, stream->archive_id, index);
}

void system_resolve(struct definitions *definitions)
{
    const struct raw_definitions *raw = &definitions->raw;
    struct trace *trace = definitions->trace;
    struct id_map rank_by_process = ranks_assign(raw);
    array_each (location, &raw->locations) {
        OTF2_LocationGroupRef process = owning_process(raw, location);
        *array_push(&trace->locations) = (struct location){.info = {.size = sizeof(patan_location),
                                                                    .rank = id_map_get(&rank_by_process, process),
                                                                    .kind = location_kind(location->type),
                                                                    .node = node_name(raw, process),
                                                                    .device = NONE},
                                                           .name = raw_string(raw, location->name, ""),
                                                           .master = NONE,
                                                           .creation.location = NONE,
                                                           .archive_id = location->id,
                                                           .declared_events = location->event_count};
    }

    array_sort(&trace->locations, a->info.rank < b->info.rank);
    g_autoptr(GHashTable) device_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_each (location, &trace->locations) {
        uint32_t index = location - trace->locations.items;
        if (location->info.rank == trace->processes.count)
            *array_push(&trace->processes) =
                (struct process){.first_location = index, .first_device = trace->devices.count};
        location->info.thread = array_last(&trace->processes)->location_count++;
        id_map_put(&definitions->location_by_id, location->archive_id, index);
        array_last(&trace->processes)->thread_count += location->info.kind == PATAN_THREAD;
        if (location_is_stream(location))
            device_resolve(definitions, location, device_by_key);
    }
    limits_resolve(trace, raw, &rank_by_process);
    id_map_free(&rank_by_process);
}
