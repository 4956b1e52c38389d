#include "analyzer/depend/graph.h"

#include "analyzer/depend/dependences.h"
#include "analyzer/model/stretches.h"

struct building {
    const struct trace *trace;
    const detection_array *waits;
    struct exchange *exchange;
    struct location_graph *locations;
    struct transfer_times times;
    struct outbox *edges; /* By location. They fill over two steps. */
    bool has_finalize;
};

/* An edge on its way to its cause. */
struct mailed_edge {
    struct edge edge;
    bool is_from_hub;
};

/* ---- Hubs ---- */

static void mail_members(uint32_t index, void *context)
{
    struct building *building = context;
    struct outbox outbox = {.from = index};
    dependences_mail_members(building->trace, index, &outbox);
    exchange_hand_in(building->exchange, &outbox);
}

struct operation {
    uint32_t first_hub, hub_count;
    bool is_chained;
    bool is_lone; /* Its only member depends on itself, as in a team of one thread. That takes no hub. */
};

/* What a host knows of its operations. */
struct hosting {
    ARRAY(struct operation) operations;
    ARRAY(uint32_t) operation_by_member;
    ARRAY(patan_time) times; /* By hub: of its latest cause. */
};

static void operations_find(struct hosting *hosting, const packet_array *packets)
{
    struct id_map operation_by_key = {0};
    array_reserve(&hosting->operation_by_member, packets_size(packets) / sizeof(struct hub_member) + 1);
    array_each (packet, packets) {
        packet_each (const struct hub_member, member, packet) {
            struct operation *operation = array_find_or_add(&hosting->operations, &operation_by_key, member->operation,
                                                            .is_chained = member->is_chained);
            operation->is_lone = !operation->hub_count && member->feeds == member->needs &&
                                 member->cause.location == member->location && member->cause.position <= member->begin;
            operation->hub_count = MAX(operation->hub_count, MAX(member->feeds, member->needs) + 1);
            *array_push(&hosting->operation_by_member) = operation - hosting->operations.items;
        }
    }
    id_map_free(&operation_by_key);
}

static void hubs_create(struct hosting *hosting, junction_array *hubs)
{
    array_each (operation, &hosting->operations) {
        operation->first_hub = hubs->count;
        operation->hub_count = operation->is_lone ? 0 : operation->hub_count;
        for (uint32_t i = 0; i < operation->hub_count; i++) {
            *array_push(hubs) = (struct junction){.arrivals = NONE};
            *array_push(&hosting->times) = INT64_MIN;
        }
    }
}

static void hubs_chain(struct hosting *hosting, struct location_graph *own, uint32_t index)
{
    array_each (operation, &hosting->operations) {
        for (uint32_t hub = operation->first_hub;
             operation->is_chained && hub + 1 < operation->first_hub + operation->hub_count; hub++) {
            if (!own->hubs.items[hub].cause_count)
                continue;
            *array_push(&own->hub_edges) = (struct edge){0, hub, index, hub + 1, .to_hub = true};
            own->hubs.items[hub + 1].cause_count++;
            hosting->times.items[hub + 1] = MAX(hosting->times.items[hub + 1], hosting->times.items[hub]);
        }
    }
}

static void host_hubs(uint32_t index, void *context)
{
    struct building *building = context;
    struct location_graph *own = &building->locations[index];
    struct outbox outbox = {.from = index};
    struct hosting hosting = {0};
    packet_array packets = exchange_collect(building->exchange, index);
    operations_find(&hosting, &packets);
    hubs_create(&hosting, &own->hubs);
    const uint32_t *next = hosting.operation_by_member.items;
    g_assert(next);
    array_each (packet, &packets) {
        packet_each (const struct hub_member, member, packet) {
            const struct operation *operation = &hosting.operations.items[*next++];
            uint32_t hub = operation->first_hub + member->feeds;
            if (member->cause.location == NONE || operation->is_lone)
                continue;
            own->hubs.items[hub].cause_count++;
            hosting.times.items[hub] = MAX(hosting.times.items[hub], member->cause_time);
            *outbox_push(&building->edges[index], member->cause.location, struct mailed_edge) =
                (struct mailed_edge){{0, member->cause.position, index, hub, .to_hub = true}, false};
        }
    }
    hubs_chain(&hosting, own, index);
    next = hosting.operation_by_member.items;
    array_each (packet, &packets) {
        packet_each (const struct hub_member, member, packet) {
            const struct operation *operation = &hosting.operations.items[*next++];
            uint32_t hub = operation->first_hub + member->needs;
            bool is_lone = operation->is_lone;
            if (member->end != NONE && (is_lone || own->hubs.items[hub].cause_count))
                *outbox_push(&outbox, member->location, struct dependence) =
                    (struct dependence){is_lone ? member->cause_time : hosting.times.items[hub],
                                        is_lone ? member->cause : (struct moment){index, hub},
                                        member->begin,
                                        member->end,
                                        NO_SIZE_CLASS,
                                        member->hops,
                                        member->traits,
                                        .is_from_hub = !is_lone};
        }
    }
    packets_free(&packets);
    array_free(&hosting.operations);
    array_free(&hosting.times);
    array_free(&hosting.operation_by_member);
    dependences_mail_sends(building->trace, index, &building->times, &outbox);
    exchange_hand_in(building->exchange, &outbox);
}

/* ---- Junctions ---- */

/* Polls that found nothing, with next to nothing done between them, are waiting for the call that follows. */
static uint32_t polls_take_in(const struct location *location, uint32_t begin, uint32_t earliest)
{
    const struct entry *entries = location->timeline.entries.items;
    size_t i = array_count_leading(poll, &location->records.polls, poll->call.position < begin);
    while (i-- > 0) {
        uint32_t enter = location->records.polls.items[i].call.position,
                 leave = timeline_leave(&location->timeline, enter);
        if (enter < earliest || entries[begin].time - entries[leave].time > entries[leave].time - entries[enter].time)
            break;
        for (uint32_t between = leave + 1; between < begin; between++)
            if (entries[between].kind == ENTRY_ENTER)
                return begin;
        begin = enter;
    }
    return begin;
}

/*
 * Of what a junction took after it was ready. MPI goes back and forth between the ranks, so a rank that lacked a core
 * has spun for about as long while its partners did.
 */
static patan_time junction_stall(const struct location *location, const struct location_graph *own,
                                 const struct junction *junction, patan_time rest)
{
    patan_time stall = stalls_sum(&own->stalls, junction->begin, junction->end);
    if (kind_is_mpi(location->tree.nodes.items[junction->node].kind))
        stall += MIN(stall, rest - MIN(stall, rest));
    return junction->begin >= own->first_working ? MIN(stall, rest) : 0;
}

/* Makes one junction of dependences whose stretches overlap, and reach to the position `last`. */
static void junction_add(struct building *building, uint32_t index, uint32_t last, const struct dependence *first,
                         const struct dependence *end, struct outbox *outbox)
{
    const struct trace *trace = building->trace;
    const struct location *location = &trace->locations.items[index];
    const struct transfer_times *times = &building->times;
    const struct entry *entries = location->timeline.entries.items;
    junction_array *junctions = &building->locations[index].junctions;
    uint32_t begin = first->begin, node = entries[last - (last > begin)].node, traits = 0, number = junctions->count;
    /* The time that a stream's first operation takes to start is no part of that operation. */
    node = last == 0 && location_is_stream(location) ? OUTSIDE : node;
    if (location->records.polls.count)
        begin = polls_take_in(location, begin, number ? array_last(junctions)->end : 0);
    patan_time from = entries[begin].time, until = entries[last].time;

    /* The junction is ready when it could have ended at the earliest. What it took beyond that, it takes in any case.
     */
    patan_time exposed = 0, ready = INT64_MIN;
    for (const struct dependence *dependence = first; dependence < end; dependence++) {
        exposed = MAX(exposed, times->exposed[dependence->size_class]);
        ready = MAX(ready, dependence->cause_time + times->transfer[dependence->size_class]);
        traits |= dependence->traits;
    }
    /* Nothing comes before a thread's first entry. */
    ready = last == 0 ? ready : MAX(ready, from + exposed);
    patan_time rest = MAX(until - ready, 0),
               own_time = last == 0 ? NO_OWN_TIME : length_widen(trace, MIN(exposed + rest, until - from), until);
    *array_push(junctions) = (struct junction){own_time, begin, last, node, end - first, traits, NONE};
    struct location_graph *own = &building->locations[index];
    if (own->stalls.count)
        *array_push(&own->core_waits) =
            length_widen(trace, junction_stall(location, own, array_last(junctions), rest), until);
    double hop = during_holds(trace, until) ? HOP : 0;
    if (trace_is_estimated(trace))
        hop *=
            stretches_hold(trace, until) ? stretch_factor(&trace->stretches.items[stretches_search(trace, until)]) : 0;
    for (const struct dependence *dependence = first; dependence < end; dependence++) {
        patan_time time = MIN(times->transfer[dependence->size_class] + rest, until - dependence->cause_time);
        *outbox_push(outbox, dependence->cause.location, struct mailed_edge) =
            (struct mailed_edge){{length_widen(trace, time, until), dependence->cause.position, index, number, false,
                                  (uint32_t)MIN(dependence->hops * hop, INT32_MAX)},
                                 dependence->is_from_hub};
    }
}

/* A cause after its effect is the mark of a wrong clock or match, or of a member that did not need the others. */
static void dependences_put_in_order(dependence_array *list, const struct location *location, uint32_t index)
{
    size_t kept = 0;
    array_each (dependence, list) {
        if (dependence->end == NONE)
            dependence->end = timeline_leave(&location->timeline, dependence->begin);
        bool is_own_future = !dependence->is_from_hub && dependence->cause.location == index &&
                             dependence->cause.position > dependence->begin;
        if ((dependence->begin < dependence->end || dependence->end == 0) && !is_own_future &&
            (dependence->is_on_device_clock ||
             dependence->cause_time <= location->timeline.entries.items[dependence->end].time))
            list->items[kept++] = *dependence;
    }
    list->count = kept;
    array_sort(list, id_pair(a->begin, a->end) < id_pair(b->begin, b->end));
}

static void working_range_find(struct building *building, uint32_t index)
{
    const struct location *location = &building->trace->locations.items[index];
    struct location_graph *own = &building->locations[index];
    own->last_working = MAX(location->timeline.entries.count, 1) - 1;
    own->ends_run = !building->has_finalize && location->info.thread == 0 && location->timeline.entries.count;
    array_each (op, &location->records.collectives) {
        if (op->operation == PATAN_INIT && !own->first_working)
            own->first_working = call_leave(building->trace, op->start).position;
        if (op->operation == PATAN_FINALIZE && location->facts.finalising == moment_time(building->trace, op->start)) {
            own->last_working = op->start.position;
            own->ends_run = true;
        }
    }
}

static void find_stalls(uint32_t rank, void *context)
{
    struct building *building = context;
    const struct process *process = &building->trace->processes.items[rank];
    stretch_array of_team = stalls_of_team(building->trace, process);
    for (uint32_t index = process->first_location; index < process->first_location + process->location_count; index++)
        building->locations[index].stalls = stalls_find(&building->trace->locations.items[index], &of_team);
    array_free(&of_team);
}

/* It keeps its part of its stay. */
static void stall_widen(struct core_wait *stall, const struct trace *trace, const struct location *location)
{
    const struct entry *entry = &location->timeline.entries.items[stall->position];
    patan_time length = entry[1].time - entry->time;
    stall->time = (patan_time)((__int128)stall->time * length_widen(trace, length, entry[1].time) / length);
}

static void make_junctions(uint32_t index, void *context)
{
    struct building *building = context;
    const struct location *location = &building->trace->locations.items[index];
    working_range_find(building, index);
    dependence_array list = {0};
    array_reserve(&list, location->records.receives.count + 1);
    dependences_list(&list, building->trace, index, &building->times);
    exchange_collect_into(&list, building->exchange, index);
    dependences_put_in_order(&list, location, index);
    size_t known = list.count;
    dependences_add_waits(&list, building->trace, index, &building->waits[index]);
    if (list.count > known)
        dependences_put_in_order(&list, location, index);

    struct outbox *outbox = &building->edges[index];
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        uint32_t last = list.items[first].end;
        for (end++; end < list.count && (list.items[end].begin < last || list.items[end].end == 0); end++)
            last = MAX(last, list.items[end].end);
        junction_add(building, index, last, list.items + first, list.items + end, outbox);
    }
    array_free(&list);
    array_trim(&building->locations[index].junctions);
    for (size_t i = 0; i < building->locations[index].stalls.count; i++)
        stall_widen(&building->locations[index].stalls.items[i], building->trace, location);
    exchange_hand_in(building->exchange, outbox);
}

static void file_edges(uint32_t index, void *context)
{
    struct building *building = context;
    struct location_graph *own = &building->locations[index];
    packet_array packets = exchange_collect(building->exchange, index);
    array_reserve(&own->edges, own->hubs.count ? 0 : packets_size(&packets) / sizeof(struct mailed_edge));
    array_each (packet, &packets) {
        packet_each (const struct mailed_edge, mailed, packet)
            *array_push(mailed->is_from_hub ? &own->hub_edges : &own->edges) = mailed->edge;
        array_free(&packet->bytes);
    }
    array_free(&packets);
    array_sort(&own->edges, a->position < b->position);
    array_sort(&own->hub_edges, a->position < b->position);
    array_trim(&own->edges);
    for (uint32_t hub = 0, edge = 0; hub < own->hubs.count; hub++) {
        own->hubs.items[hub].begin = edge;
        while (edge < own->hub_edges.count && own->hub_edges.items[edge].position == hub)
            edge++;
        own->hubs.items[hub].end = edge;
    }
}

void graph_build(struct dependence_graph *graph, const struct trace *trace, const detection_array *waits,
                 struct exchange *exchange)
{
    *graph = (struct dependence_graph){g_new0(struct location_graph, trace->locations.count), exchange->locations};
    g_autofree struct outbox *edges = g_new0(struct outbox, trace->locations.count);
    struct building building = {trace, waits, exchange, graph->locations, .edges = edges};
    array_each (location, &trace->locations)
        building.has_finalize |= location->facts.finalising != INT64_MIN;
    span_each (index, exchange->locations)
        edges[index] = (struct outbox){.from = index, .splits = true};
    transfer_times_measure(&building.times, trace, exchange);
    exchange_each_location(exchange, mail_members, &building);
    exchange_each_location(exchange, host_hubs, &building);
    exchange_each_process(exchange, find_stalls, &building);
    exchange_each_location(exchange, make_junctions, &building);
    exchange_each_location(exchange, file_edges, &building);
}

void graph_free(struct dependence_graph *graph)
{
    span_each (index, graph->own) {
        array_free(&graph->locations[index].junctions);
        array_free(&graph->locations[index].hubs);
        array_free(&graph->locations[index].stalls);
        array_free(&graph->locations[index].core_waits);
        array_free(&graph->locations[index].edges);
        array_free(&graph->locations[index].hub_edges);
    }
    g_free(graph->locations);
    *graph = (struct dependence_graph){0};
}
