#include "analyzer/model/trace.h"

#include <string.h>

#include "analyzer/model/during.h"
#include "analyzer/support/failure.h"

void trace_free(struct trace *trace)
{
    array_each (location, &trace->locations) {
        call_tree_free(&location->tree);
        array_free(&location->timeline.entries);
        id_map_free(&location->timeline.distant_leaves);
        array_free(&location->memberships);
        array_free(&location->resumptions);
        id_map_free(&location->start_by_task);
        array_free(&location->readings);
        array_free(&location->remote_calls);
        array_free(&location->pauses);
        array_free(&location->gaps);
        array_free(&location->gap_sums);
        array_free(&location->unmeasured);
        array_free(&location->waiting);
        array_free(&location->gap_waiting);
        array_free(&location->samples);
        array_free(&location->accesses);
        array_free(&location->sample_charges);
        array_free(&location->off_cpu);
        array_free(&location->core_waits);
        array_free(&location->iterations);
        array_free(&location->remarks);
        array_free(&location->memory);
        array_free(&location->pending);
        array_free(&location->operations);
        array_free(&location->stream_links);
        array_free(&location->device_calls);
        array_free(&location->device_waits);
    }
    array_each (device, &trace->devices) {
        array_free(&device->streams);
        array_free(&device->busy);
        array_free(&device->in_kernels);
    }
    array_free(&trace->devices);
    array_each (process, &trace->processes) {
        records_free(&process->records);
        array_free(&process->accesses);
        array_free(&process->unreceived);
        array_free(&process->arrivals);
    }
    array_each (group, &trace->groups) {
        array_free(&group->processes);
        id_map_free(&group->member_by_process);
    }
    array_free(&trace->regions);
    array_free(&trace->names);
    array_free(&trace->sites);
    array_free(&trace->files);
    array_free(&trace->throttled);
    array_free(&trace->stretches);
    array_free(&trace->run.facts);
    array_free(&trace->counters);
    array_free(&trace->groups);
    array_free(&trace->communicators);
    array_free(&trace->processes);
    array_free(&trace->locations);
    call_tree_free(&trace->tree);
    g_free(trace->callpaths);
    g_string_chunk_free(trace->strings);
    g_free(trace);
}

/* Adds a tree's nodes to the united one, and sets their call paths. */
static void tree_merge(const struct trace *trace, struct call_tree *united, struct call_node *nodes, size_t count)
{
    for (size_t i = OUTSIDE + 1; i < count; i++) {
        /* Nothing refers to a placeholder's subtree any more; its nodes keep OUTSIDE as their call path. */
        const struct region *region = &trace->regions.items[nodes[i].region];
        uint32_t parent = nodes[nodes[i].parent].callpath;
        if (region->role == ROLE_PLACEHOLDER || nodes[i].grade == NODE_UNUSED ||
            (parent == OUTSIDE && nodes[i].parent != OUTSIDE))
            continue;
        size_t known = united->nodes.count;
        nodes[i].callpath = call_tree_child(united, parent, nodes[i].region, nodes[i].site, region->kind);
        uint8_t *grade = &united->nodes.items[nodes[i].callpath].grade;
        *grade = nodes[i].callpath < known ? MIN(*grade, nodes[i].grade) : nodes[i].grade;
    }
}

/* Each worker unites its own locations' trees, and then all workers' in their order. */
static void trees_unite(struct trace *trace, const struct network *network)
{
    struct call_tree all;
    call_tree_init(&all);
    call_tree_init(&trace->tree);
    array_each (location, &trace->locations)
        tree_merge(trace, &all, location->tree.nodes.items, location->tree.nodes.count);
    network_share(network, &all.nodes);
    for (size_t first = 0, end = 1, worker = 0; first < all.nodes.count; first = end++, worker++) {
        while (end < all.nodes.count && all.nodes.items[end].depth)
            end++;
        tree_merge(trace, &trace->tree, all.nodes.items + first, end - first);
        if (worker == network->worker)
            array_each (location, &trace->locations)
                array_each (node, &location->tree.nodes)
                    node->callpath = all.nodes.items[first + node->callpath].callpath;
    }
    call_tree_free(&all);
}

void trace_unify_call_trees(struct trace *trace, const struct network *network)
{
    trees_unite(trace, network);
    struct call_node *callpaths = trace->tree.nodes.items;
    for (size_t i = OUTSIDE + 1; i < trace->tree.nodes.count; i++) {
        callpaths[i].callpath = i;
        callpaths[i].in_team =
            callpaths[callpaths[i].parent].in_team || trace->regions.items[callpaths[i].region].role == ROLE_PARALLEL;
    }
}

/* A C++ function may be named without its parameters. */
static bool region_is_named(const struct region *region, const char *name, bool in_any_case)
{
    size_t length = strlen(name);
    return (in_any_case ? g_ascii_strncasecmp : strncmp)(region->name, name, length) == 0 &&
           (!region->name[length] || region->name[length] == '(');
}

static bool fail_for_region(const struct trace *trace, const char *name, GError **error)
{
    enum { MOST_NAMED = 8 };
    g_autoptr(GString) known = g_string_new(NULL);
    unsigned count = 0;
    array_each (region, &trace->regions)
        if (region->role == ROLE_ANNOTATION && count++ < MOST_NAMED)
            g_string_append_printf(known, "%s'%s'", known->len ? ", " : ", such as ", region->name);
    return fail(error, "no region of the trace is named '%s'; give a function or an annotated region%s", name,
                known->str);
}

bool trace_restrict(struct trace *trace, const char *name, GError **error)
{
    struct call_node *callpaths = trace->tree.nodes.items;
    g_autofree char *trimmed = g_strstrip(g_strdup(name));
    callpaths[OUTSIDE].is_excluded = true;
    for (int in_any_case = 0; in_any_case < 2; in_any_case++) {
        bool found = false;
        for (size_t i = OUTSIDE + 1; i < trace->tree.nodes.count; i++) {
            callpaths[i].is_excluded =
                callpaths[callpaths[i].parent].is_excluded &&
                !region_is_named(callpath_region(trace, i), in_any_case ? trimmed : name, in_any_case);
            found |= !callpaths[i].is_excluded;
        }
        if (found)
            return true;
    }
    return fail_for_region(trace, name, error);
}

struct stretch trace_extent(const struct trace *trace)
{
    patan_time first = INT64_MAX, last = INT64_MIN;
    array_each (location, &trace->locations) {
        if (location->facts.entries) {
            first = MIN(first, location->facts.extent.from);
            last = MAX(last, location->facts.extent.until);
        }
    }
    return first <= last ? (struct stretch){first, last} : (struct stretch){0, 0};
}

patan_time file_access_time(const struct location *location, const struct file_access *access)
{
    const struct entry *entries = location->timeline.entries.items;
    const struct call_node *nodes = location->tree.nodes.items;
    uint32_t enter = access->call.position;
    if (access->is_sum && enter + 1 < location->timeline.entries.count)
        return entries[enter + 1].time - entries[enter].time;
    if (!access->is_first || !kind_is_file(nodes[entries[enter].node].kind))
        return 0;
    patan_time time = 0;
    for (uint32_t i = enter, leave = timeline_leave(&location->timeline, enter); i < leave; i++)
        time += kind_is_file(nodes[entries[i].node].kind) ? entries[i + 1].time - entries[i].time : 0;
    return time;
}

uint64_t trace_event_count(const struct trace *trace)
{
    uint64_t count = 0;
    array_each (location, &trace->locations)
        count += location->facts.events;
    return count;
}

void trace_drop_departures(struct trace *trace)
{
    array_each (process, &trace->processes)
        array_free(&process->records.departures);
    array_each (location, &trace->locations)
        location->records.departures.count = 0;
}

void trace_drop_receives(struct trace *trace)
{
    array_each (process, &trace->processes)
        array_free(&process->records.receives);
    array_each (location, &trace->locations)
        location->records.receives.count = 0;
}

const struct remote_call *location_remote_call(const struct location *location, uint32_t position)
{
    size_t index = array_count_leading(call, &location->remote_calls, call->position < position);
    return index < location->remote_calls.count ? &location->remote_calls.items[index] : NULL;
}

void trace_describe_remote_call(const struct trace *trace, struct moment moment, patan_call *call)
{
    const struct location *location = &trace->locations.items[moment.location];
    const struct remote_call *remote = location_remote_call(location, moment.position);
    const struct region *region = callpath_region(trace, remote->callpath);
    *call = (patan_call){sizeof *call,      moment.location, location->info.rank, remote->callpath - 1, moment.position,
                         region->may_block, region->name,    remote->enter,       remote->leave};
}

struct stretch working_phase_bounds(const struct trace *trace)
{
    patan_time first = INT64_MAX, last = INT64_MIN, initialised = INT64_MAX, finalising = INT64_MIN;
    array_each (location, &trace->locations) {
        if (!location_is_active_thread(location))
            continue;
        first = MIN(first, location->facts.extent.from);
        last = MAX(last, location->facts.extent.until);
        initialised = MIN(initialised, location->facts.initialised);
        finalising = MAX(finalising, location->facts.finalising);
    }
    patan_time begin = initialised != INT64_MAX ? initialised : first != INT64_MAX ? first : 0;
    return stretch_clamp((struct stretch){begin, MAX(begin, finalising != INT64_MIN ? finalising : last)},
                         trace->during);
}

void gaps_gather(stretch_array *gaps, const struct location *location)
{
    array_each (gap, &location->gaps)
        *array_push(gaps) = gap_times(location, gap);
}

void gaps_unite(stretch_array *gaps, patan_time distance)
{
    array_sort(gaps, a->from < b->from);
    size_t kept = 0;
    array_each (gap, gaps) {
        if (kept && gap->from - gaps->items[kept - 1].until < distance)
            gaps->items[kept - 1].until = MAX(gaps->items[kept - 1].until, gap->until);
        else
            gaps->items[kept++] = *gap;
    }
    gaps->count = kept;
}
