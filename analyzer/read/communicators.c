#include "analyzer/read/communicators.h"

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
    if (!raw || raw->type != OTF2_GROUP_TYPE_COMM_GROUP || !raw->members.count)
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

/* Communicators share their group where the archive's do, or else every duplicate of the world would cost its size. */
static uint32_t group_resolve(struct definitions *definitions, const struct raw_communicator *raw, struct id_map *known)
{
    uint64_t key = id_pair(raw->group, raw->second_group);
    if (id_map_get(known, key) == NONE) {
        struct group *group = trace_add_group(definitions->trace);
        if (group_add_members(group, definitions, definition_find(&definitions->raw.groups, raw->group)) &&
            (raw->second_group == OTF2_UNDEFINED_GROUP ||
             group_add_members(group, definitions, definition_find(&definitions->raw.groups, raw->second_group))))
            id_map_put(known, key, definitions->trace->groups.count - 1);
    }
    return id_map_get(known, key);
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
    struct id_map known_groups = {0};
    array_each (raw, &definitions->raw.communicators) {
        const struct raw_group *first = definition_find(&definitions->raw.groups, raw->group);
        if (!first || first->paradigm != OTF2_PARADIGM_MPI)
            continue;
        g_autofree char *number = g_strdup_printf("communicator %u", raw->id);
        const char *name =
            raw_string(&definitions->raw, raw->name, NULL) ?: g_string_chunk_insert(trace->strings, number);
        struct communicator communicator = {.name = name, .group = NONE, .base = trace->communicators.count};
        if (first->type != OTF2_GROUP_TYPE_COMM_SELF) {
            communicator.group = group_resolve(definitions, raw, &known_groups);
            if (communicator.group == NONE)
                continue;
            if (raw->second_group != OTF2_UNDEFINED_GROUP)
                communicator.second_side = first->members.count;
        }
        id_map_put(&definitions->communicator_by_id, raw->id, trace->communicators.count);
        *array_push(&trace->communicators) = communicator;
    }
    id_map_free(&known_groups);
    world_resolve(definitions);
}
