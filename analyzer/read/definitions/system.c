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
                                                                    .node = node_name(raw, process)},
                                                           .name = raw_string(raw, location->name, ""),
                                                           .master = NONE,
                                                           .creation.location = NONE,
                                                           .archive_id = location->id,
                                                           .declared_events = location->event_count};
    }
    id_map_free(&rank_by_process);

    array_sort(&trace->locations, a->info.rank < b->info.rank);
    array_each (location, &trace->locations) {
        uint32_t index = location - trace->locations.items;
        if (location->info.rank == trace->processes.count)
            *array_push(&trace->processes) = (struct process){.first_location = index};
        location->info.thread = array_last(&trace->processes)->location_count++;
        id_map_put(&definitions->location_by_id, location->archive_id, index);
    }
}
