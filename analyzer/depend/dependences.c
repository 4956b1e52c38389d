#include "analyzer/depend/dependences.h"

#include "analyzer/depend/collective_roles.h"
#include "analyzer/model/devices.h"

/* Operations in a row that have the same host, which keeps packets few. */
enum { TURN_LENGTH = 256 };

static struct dependence dependence_on(const struct trace *trace, struct moment cause, uint32_t begin, uint32_t end)
{
    return (struct dependence){moment_time(trace, cause), cause, begin, end, .size_class = NO_SIZE_CLASS};
}

/* The start of the stay that ends at a position. Tasks may have run earlier in the same call. */
static uint32_t stay_begin(const struct location *location, uint32_t end)
{
    const struct entry *entries = location->timeline.entries.items;
    uint32_t begin = end - (end > 0);
    while (begin > 0 && entries[begin].kind == ENTRY_MARK && entries[begin - 1].node == entries[begin].node)
        begin--;
    return begin;
}

/* ---- Messages ---- */

static struct dependence message_dependence(const struct trace *trace, const struct receive *receive,
                                            struct moment cause, struct moment call, uint8_t traits)
{
    return (struct dependence){moment_time(trace, cause),     cause, call.position,   NONE,
                               size_class_of(receive->bytes), 1,     .traits = traits};
}

void dependences_mail_sends(const struct trace *trace, uint32_t index, const struct transfer_times *times,
                            struct outbox *outbox)
{
    array_each (receive, &trace->locations.items[index].records.receives) {
        struct moment done = receive->send_done;
        if (receive->send.location == NONE || !send_awaits_post(times, trace, receive))
            continue;
        *outbox_push(outbox, done.location, struct dependence) =
            message_dependence(trace, receive, receive->post, done, 0);
        if (!moment_equal(done, receive->send))
            *outbox_push(outbox, done.location, struct dependence) =
                message_dependence(trace, receive, receive->send, done, 0);
    }
}

/*
 * By node. A trace does not say which receives had a wildcard, but a call that takes single messages from all other
 * ranks, or from more than a grid has neighbours, is likely to take them as they come.
 */
static bool *find_receives_from_many(const struct trace *trace, const struct location *location)
{
    enum { MOST_NEIGHBOURS = 6, RECEIVES_LOOKED_AT = 1024 };
    bool *is_from_many = g_new0(bool, location->tree.nodes.count);
    struct id_map pairs = {0}, count_by_node = {0};
    for (size_t i = 0; i < MIN(location->records.receives.count, RECEIVES_LOOKED_AT); i++) {
        const struct receive *receive = &location->records.receives.items[i];
        uint32_t node = location->timeline.entries.items[receive->completion.position].node;
        if (id_map_put(&pairs, id_pair(node, receive->peer), 0) == NONE &&
            !strcasestr(trace->regions.items[location->tree.nodes.items[node].region].name, "all"))
            is_from_many[node] =
                id_map_count(&count_by_node, node) >= CLAMP(trace->processes.count, 3, MOST_NEIGHBOURS + 2) - 2;
    }
    id_map_free(&pairs);
    id_map_free(&count_by_node);
    return is_from_many;
}

/* Of like messages from one location that one call completes, only the last can hold it up. */
static inline void message_add(dependence_array *list, struct dependence dependence)
{
    g_assert(list->items);
    struct dependence *last = list->count ? array_last(list) : NULL;
    if (!last || last->begin != dependence.begin || last->cause.location != dependence.cause.location ||
        last->size_class != dependence.size_class)
        *array_push(list) = dependence;
    else if (last->cause.position < dependence.cause.position)
        *last = dependence;
}

static void list_messages(dependence_array *list, const struct trace *trace, const struct location *location,
                          const struct transfer_times *times)
{
    const struct records *records = &location->records;
    g_autofree bool *is_from_many = find_receives_from_many(trace, location);
    array_each (receive, &records->receives) {
        if (receive->send.location == NONE)
            continue;
        bool keeps_order = is_from_many[location->timeline.entries.items[receive->completion.position].node];
        message_add(list, message_dependence(trace, receive, receive->send, receive->completion,
                                             keeps_order ? JUNCTION_KEEPS_ORDER : 0));
        if (message_is_large(times, receive->bytes))
            message_add(list, message_dependence(trace, receive, receive->post, receive->completion, 0));
    }
    array_each (probe, &records->probes) {
        if (probe->found.send.location != NONE) {
            *array_push(list) = dependence_on(trace, probe->found.send, probe->call.position, NONE);
            array_last(list)->hops = 1;
        }
    }
    array_each (call, &records->rma_calls) {
        struct moment causes[] = {call->awaited, call->progress};
        for (size_t i = 0; call->in_epoch && i < G_N_ELEMENTS(causes); i++) {
            if (causes[i].location != NONE) {
                *array_push(list) = dependence_on(trace, causes[i], call->call.position, NONE);
                array_last(list)->hops = 1;
            }
        }
    }
}

/* ---- Collective operations ---- */

static struct dependence collective_dependence(const struct trace *trace, const struct collective *op)
{
    uint32_t size = communicator_size(trace, op->communicator);
    bool is_of_world = size == trace->processes.count && op->operation != PATAN_NEIGHBOURHOOD;
    return (struct dependence){.begin = moment_equal(op->start, op->completion) ? op->begin : op->completion.position,
                               .end = op->end,
                               .size_class = NO_SIZE_CLASS,
                               /* As in a tree. */
                               .hops = op->operation == PATAN_INIT            ? 0
                                       : op->operation == PATAN_NEIGHBOURHOOD ? 1
                                                                              : g_bit_storage(size - 1),
                               .traits = (is_of_world ? JUNCTION_OF_WORLD : 0) |
                                         (collective_is_all_to_all(op) ? JUNCTION_SYNCHRONISES : 0)};
}

static bool collective_has_hub(const struct collective *op)
{
    return op->matched && op->operation != PATAN_ONE_TO_ALL && op->operation != PATAN_NEIGHBOURHOOD;
}

static void collective_mail(const struct trace *trace, const struct collective *op, struct outbox *outbox)
{
    const struct communicator *communicator = &trace->communicators.items[op->communicator];
    const struct group *group = &trace->groups.items[communicator->group];
    uint32_t host = group->processes.items[op->sequence / TURN_LENGTH % group->processes.count];
    struct collective_role role = collective_likely_role(trace, op);
    struct dependence own = collective_dependence(trace, op);
    struct moment begin = {op->start.location, op->begin};
    *outbox_push(outbox, trace->processes.items[host].first_location, struct hub_member) =
        (struct hub_member){id_pair(op->communicator, op->sequence),
                            moment_time(trace, begin),
                            role.is_cause ? begin : (struct moment){NONE, 0},
                            op->completion.location,
                            own.begin,
                            role.is_effect ? own.end : NONE,
                            role.feeds,
                            role.needs,
                            own.hops,
                            own.traits,
                            op->operation == PATAN_SCAN};
}

/*
 * A member that left before the last had come, as MPI_Alltoallv allows, cannot depend on the hub, and keeps the one
 * whom it awaited. One that awaits nobody depends on itself, which marks the operation on its timeline.
 */
static void list_collectives(dependence_array *list, const struct trace *trace, const struct records *records)
{
    array_each (op, &records->collectives) {
        if (!op->matched ||
            (collective_has_hub(op) && !op->is_irregular && collective_likely_role(trace, op).is_effect))
            continue;
        struct dependence dependence = collective_dependence(trace, op);
        bool awaits_other = op->awaited.location != NONE && !moment_equal(op->awaited, op->start);
        dependence.cause = awaits_other ? op->awaited : (struct moment){op->completion.location, dependence.begin};
        dependence.cause_time = moment_time(trace, dependence.cause);
        *array_push(list) = dependence;
    }
}

/* ---- Threads ---- */

static bool sync_is_barrier(const struct sync *sync)
{
    return sync->kind == PATAN_OMP_BARRIER || sync->kind == PATAN_OMP_IMPLICIT_BARRIER ||
           sync->kind == PATAN_PTHREAD_BARRIER;
}

static uint32_t sync_begin(const struct location *location, const struct sync *sync)
{
    return location->timeline.has_tasks ? MAX(stay_begin(location, sync->end), sync->call.position)
                                        : sync->call.position;
}

void dependences_mail_members(const struct trace *trace, uint32_t index, struct outbox *outbox)
{
    const struct location *location = &trace->locations.items[index];
    array_each (op, &location->records.collectives)
        if (collective_has_hub(op))
            collective_mail(trace, op, outbox);
    /* The last to arrive is the same for all at a barrier, and so names it. */
    array_each (sync, &location->records.syncs) {
        struct moment begin = {index, sync_begin(location, sync)};
        if (sync_is_barrier(sync) && sync->awaited.location != NONE)
            *outbox_push(outbox, sync->awaited.location, struct hub_member) =
                (struct hub_member){id_pair(NONE, sync->awaited.position),
                                    moment_time(trace, begin),
                                    begin,
                                    index,
                                    begin.position,
                                    sync->end,
                                    .traits = JUNCTION_OF_TEAM};
    }
}

/* A worker is idle from one team to the next. The team's end is its master's join, which awaits all workers. */
static void list_teams(dependence_array *list, const struct trace *trace, uint32_t index)
{
    const struct location *location = &trace->locations.items[index];
    array_each (membership, &location->memberships) {
        if (membership->is_master || membership->fork.location == index)
            continue;
        *array_push(list) =
            dependence_on(trace, membership->fork, stay_begin(location, membership->begin), membership->begin);
        if (membership->join != NONE && membership->leave < membership->end)
            *array_push(list) = dependence_on(trace, (struct moment){membership->fork.location, membership->join},
                                              membership->leave, membership->end);
    }
}

static void list_joins(dependence_array *list, const struct trace *trace, uint32_t index)
{
    const struct location *location = &trace->locations.items[index];
    const struct process *process = &trace->processes.items[location->info.rank];
    bool leads = false;
    array_each (membership, &location->memberships)
        leads |= membership->is_master;
    for (uint32_t other = process->first_location; leads && other < process->first_location + process->location_count;
         other++) {
        array_each (membership, &trace->locations.items[other].memberships) {
            if (other != index && membership->fork.location == index && membership->join != NONE &&
                membership->leave < membership->end)
                *array_push(list) = dependence_on(trace, (struct moment){other, membership->leave},
                                                  stay_begin(location, membership->join), membership->join);
        }
    }
}

static bool is_joined(const struct trace *trace, uint32_t index)
{
    array_each (sync, &trace->processes.items[trace->locations.items[index].info.rank].records.syncs)
        if (sync->kind == PATAN_PTHREAD_JOIN && sync->awaited.location == index)
            return true;
    return false;
}

/*
 * A thread begins at its creation, or else where the main thread is at that time. One that is still there at the end
 * ends with the main thread.
 */
static void list_life(dependence_array *list, const struct trace *trace, uint32_t index)
{
    const struct location *location = &trace->locations.items[index];
    uint32_t main = index - location->info.thread, last = location->timeline.entries.count - 1;
    const struct timeline *main_timeline = &trace->locations.items[main].timeline;
    if (main == index || !main_timeline->entries.count)
        return;
    struct moment exit = {main, main_timeline->entries.count - 1};
    if (location->creation.location != NONE) {
        *array_push(list) = dependence_on(trace, location->creation, 0, 0);
    } else if (!location->memberships.count || location->memberships.items[0].begin > 0 ||
               location->memberships.items[0].is_master) {
        uint32_t creation = timeline_search(main_timeline, 0, exit.position, trace_time(trace, index, 0) - 1);
        *array_push(list) = dependence_on(trace, (struct moment){main, creation}, 0, 0);
    }
    patan_time end = trace_time(trace, index, last);
    if (location->master == NONE && end >= moment_time(trace, exit) && end > trace_time(trace, index, 0) &&
        !is_joined(trace, index))
        *array_push(list) = dependence_on(trace, exit, timeline_search(&location->timeline, 0, last, end - 1), last);
}

static void list_threads(dependence_array *list, const struct trace *trace, uint32_t index)
{
    const struct location *location = &trace->locations.items[index];
    array_each (sync, &location->records.syncs) {
        if (!sync_is_barrier(sync) && sync->awaited.location != NONE && sync->awaited.location != index) {
            *array_push(list) = dependence_on(trace, sync->awaited, sync_begin(location, sync), sync->end);
            array_last(list)->traits =
                sync->kind == PATAN_PTHREAD_JOIN || sync->kind == PATAN_OMP_ORDERED ? 0 : JUNCTION_KEEPS_ORDER;
        }
    }
    array_each (link, &location->records.task_links) {
        *array_push(list) =
            dependence_on(trace, link->cause, stay_begin(location, link->effect.position), link->effect.position);
        array_last(list)->traits = JUNCTION_KEEPS_ORDER;
    }
    list_teams(list, trace, index);
    list_joins(list, trace, index);
    list_life(list, trace, index);
}

/* ---- Devices ---- */

static void device_dependence_add(dependence_array *list, const struct trace *trace, struct moment cause,
                                  uint32_t begin, uint32_t end)
{
    *array_push(list) = dependence_on(trace, cause, begin, end);
    array_last(list)->is_on_device_clock = true;
}

static struct moment operation_end_moment(const struct trace *trace, struct operation_place place)
{
    return (struct moment){place.stream, operation_at(trace, place)->leave};
}

static void list_device_waits(dependence_array *list, const struct trace *trace, const struct location *thread)
{
    const struct device_call *calls = thread->device_calls.items;
    array_each (wait, &thread->device_waits)
        device_dependence_add(list, trace, operation_end_moment(trace, wait->awaited), calls[wait->first].enter,
                              calls[wait->last].leave);
}

/* The time between two operations is what depends on the second one's launch. */
static void list_operations(dependence_array *list, const struct trace *trace, const struct location *stream)
{
    const struct device_operation *operations = stream->operations.items;
    array_each (operation, &stream->operations)
        if (operation->issue.location != NONE)
            device_dependence_add(list, trace, operation->issue, stay_begin(stream, operation->enter),
                                  operation->enter);
    array_each (link, &stream->stream_links) {
        uint32_t start = operations[link->operation].enter;
        device_dependence_add(list, trace, operation_end_moment(trace, link->after), stay_begin(stream, start), start);
    }
}

void dependences_list(dependence_array *list, const struct trace *trace, uint32_t index,
                      const struct transfer_times *times)
{
    const struct location *location = &trace->locations.items[index];
    if (!location->timeline.entries.count)
        return;
    list_messages(list, trace, location, times);
    list_collectives(list, trace, &location->records);
    list_device_waits(list, trace, location);
    if (location_is_stream(location))
        list_operations(list, trace, location);
    else
        list_threads(list, trace, index);
}

/* ---- What only the patterns have seen ---- */

void dependences_add_waits(dependence_array *list, const struct trace *trace, uint32_t index,
                           const detection_array *waits)
{
    const struct location *location = &trace->locations.items[index];
    const struct entry *entries = location->timeline.entries.items;
    size_t known = list->count, next = 0;
    array_each (wait, waits) {
        if (wait->cause.location == NONE || wait->cause.location == index)
            continue;
        while (next < known && entries[list->items[next].end].time < wait->until)
            next++;
        /* The stretch in which the wait ends, and until when the records explain that. */
        struct dependence dependence = {
            wait->until,   wait->cause,
            NONE,          NONE,
            NO_SIZE_CLASS, .hops = kind_is_mpi(location->tree.nodes.items[entries[wait->position].node].kind)};
        patan_time explained = wait->from;
        for (size_t i = next; i < known && entries[list->items[i].begin].time < wait->until; i++) {
            explained = MAX(explained, list->items[i].cause_time);
            dependence.begin = MIN(dependence.begin, list->items[i].begin);
            dependence.end = list->items[i].end;
        }
        /* A partner may come by chance while a call of MPI's is busy. */
        bool may_be_chance = dependence.hops || dependence.begin != NONE;
        if (may_be_chance && wait->until - explained < LEAST_BLOCKING)
            continue;
        if (dependence.begin == NONE) {
            uint32_t last = location->timeline.entries.count - 1;
            dependence.end = MIN(timeline_search(&location->timeline, wait->position, last, wait->until - 1) + 1, last);
            dependence.begin = timeline_search(&location->timeline, wait->position, dependence.end, wait->from);
        }
        dependence.cause_time = moment_time(trace, wait->cause);
        if (!may_be_chance || wait->until - explained > entries[dependence.end].time - wait->until)
            *array_push(list) = dependence;
    }
}
