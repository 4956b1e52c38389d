#include "analyzer/read/definitions/definitions.h"

/* Fails for a location that is not defined, and for a process that is a member already. */
static bool group_add(struct group *group, const struct definitions *definitions, OTF2_LocationRef id)
{
    uint32_t location = id_map_get(&definitions->location_by_id, id);
    if (location == NONE)
        return false;
    uint32_t process = definitions->trace->locations.items[location].info.rank;
    if (id_map_get(&group->member_by_process, process) != NONE)
        return false;
    id_map_put(&group->member_by_process, process, group->processes.count);
    *array_push(&group->processes) = process;
    return true;
}

static bool group_add_members(struct group *group, const struct definitions *definitions, const struct raw_group *raw)
{
    const __auto_type ranks = &definitions->raw.paradigm_locations[OTF2_PARADIGM_MPI];
    if (raw->type != OTF2_GROUP_TYPE_COMM_GROUP)
        return false;
    array_each (member, &raw->members)
        if (*member >= ranks->count || !group_add(group, definitions, ranks->items[*member]))
            return false;
    return true;
}

static struct group *trace_add_group(struct trace *trace)
{
    struct group *group = array_push(&trace->groups);
    *group = (struct group){0};
    return group;
}

/* Returns NONE if a member is amiss. */
static uint32_t group_resolve(struct definitions *definitions, const struct raw_group *first,
                              const struct raw_group *second)
{
    struct group *group = trace_add_group(definitions->trace);
    bool whole =
        group_add_members(group, definitions, first) && (!second || group_add_members(group, definitions, second));
    return whole ? definitions->trace->groups.count - 1 : NONE;
}

static void groups_resolve(struct definitions *definitions)
{
    array_each (raw, &definitions->raw.groups) {
        uint32_t group = raw->paradigm == OTF2_PARADIGM_MPI ? group_resolve(definitions, raw, NULL) : NONE;
        if (group != NONE)
            id_map_put(&definitions->group_by_id, raw->id, group);
    }
}

/* The operations on a window or a file are numbered apart from its communicator's, so it gets a copy of that. */
static void shared_object_resolve(struct definitions *definitions, const struct raw_shared_object *raw,
                                  struct id_map *map)
{
    struct trace *trace = definitions->trace;
    uint32_t base = id_map_get(&definitions->communicator_by_id, raw->communicator);
    if (base != NONE) {
        struct communicator copy = trace->communicators.items[base];
        id_map_put(map, raw->id, trace->communicators.count);
        *array_push(&trace->communicators) = copy;
    }
}

/* MPI_Init and MPI_Finalize are matched on a communicator of their own, whatever the archive calls the world. */
static void world_resolve(struct definitions *definitions)
{
    struct trace *trace = definitions->trace;
    struct group *everyone = trace_add_group(trace);
    array_each (id, &definitions->raw.paradigm_locations[OTF2_PARADIGM_MPI])
        group_add(everyone, definitions, *id);
    trace->world = everyone->processes.count ? trace->communicators.count : NONE;
    if (trace->world != NONE)
        *array_push(&trace->communicators) =
            (struct communicator){"MPI_COMM_WORLD", trace->groups.count - 1, 0, trace->world};
}

void communicators_resolve(struct definitions *definitions)
{
    struct trace *trace = definitions->trace;
    groups_resolve(definitions);
    array_each (raw, &definitions->raw.communicators) {
        const struct raw_group *first = definition_find(&definitions->raw.groups, raw->group);
        if (!first || first->paradigm != OTF2_PARADIGM_MPI)
            continue;
        g_autofree char *number = g_strdup_printf("communicator %u", raw->id);
        const char *name =
            raw_string(&definitions->raw, raw->name, NULL) ?: g_string_chunk_insert(trace->strings, number);
        struct communicator communicator = {.name = name, .group = NONE, .base = trace->communicators.count};
        if (first->type != OTF2_GROUP_TYPE_COMM_SELF) {
            const struct raw_group *second = definition_find(&definitions->raw.groups, raw->second_group);
            communicator.group =
                second ? group_resolve(definitions, first, second) : id_map_get(&definitions->group_by_id, raw->group);
            if (communicator.group == NONE || !first->members.count || (second && !second->members.count))
                continue;
            communicator.second_side = second ? first->members.count : 0;
        }
        id_map_put(&definitions->communicator_by_id, raw->id, trace->communicators.count);
        *array_push(&trace->communicators) = communicator;
    }
    array_each (window, &definitions->raw.windows)
        shared_object_resolve(definitions, window, &definitions->communicator_by_window);
    array_each (file, &definitions->raw.files)
        shared_object_resolve(definitions, file, &definitions->communicator_by_file);
    world_resolve(definitions);
}
