#include "analyzer/depend/constraints.h"

#include <stdatomic.h>

#include "analyzer/depend/collective_roles.h"
#include "analyzer/support/sort.h"

static bool is_received_too_early(const struct trace *trace, const struct receive *receive, struct moment call)
{
    return receive->send.location != NONE && call_leave_time(trace, call) < moment_time(trace, receive->send);
}

struct search {
    const struct trace *trace;
    atomic_bool found;
};

static void search_process(uint32_t rank, void *context)
{
    struct search *search = context;
    const struct trace *trace = search->trace;
    const struct records *records = &trace->processes.items[rank].records;
    bool found = false;
    array_each (receive, &records->receives)
        found |= is_received_too_early(trace, receive, receive->completion);
    array_each (probe, &records->probes)
        found |= is_received_too_early(trace, &probe->found, probe->call);
    array_each (op, &records->collectives)
        found |= op->matched && op->awaited.location != NONE && collective_certain_role(trace, op).is_effect &&
                 trace_time(trace, op->completion.location, op->end) < op->awaited_begin;
    if (found)
        search->found = true;
}

bool constraints_are_violated(const struct trace *trace, struct exchange *exchange)
{
    struct search search = {.trace = trace};
    exchange_each_process(exchange, search_process, &search);
    return network_max(exchange->network, search.found);
}

uint32_t sync_points_add(struct constraints *constraints, uint32_t count, bool chained)
{
    for (uint32_t i = 0; i < count; i++)
        *array_push(&constraints->sync_points) =
            (struct sync_point){.first_replica = NONE, .feeds_next = chained && i + 1 < count};
    return constraints->sync_points.count - count;
}

void participant_add(struct constraints *constraints, const struct trace *trace, struct moment moment,
                     uint32_t sync_point, bool as_effect)
{
    participant_array *participants = &constraints->participants[trace->locations.items[moment.location].info.rank];
    *array_push(participants) = (struct participant){moment_time(trace, moment), 0, moment, sync_point, as_effect};
}

static void add_message(struct constraints *constraints, const struct trace *trace, const struct exchange *exchange,
                        const struct receive *receive, struct moment call)
{
    if (receive->send.location == NONE)
        return;
    uint32_t sync_point = sync_points_add(constraints, 1, false);
    if (exchange_owns(exchange, receive->send.location))
        participant_add(constraints, trace, receive->send, sync_point, false);
    else
        replicas_request(constraints, exchange, sync_point, receive->send);
    participant_add(constraints, trace, call_leave(trace, call), sync_point, true);
}

static void add_collective(struct constraints *constraints, const struct trace *trace, const struct collective *op,
                           collective_points_array *operations, struct id_map *operation_by_key)
{
    struct collective_role role = collective_certain_role(trace, op);
    if (!role.is_cause && !role.is_effect)
        return;
    uint64_t key = id_pair(op->communicator, op->sequence);
    uint32_t index = id_map_number(operation_by_key, key);
    if (index == operations->count)
        *array_push(operations) = (struct collective_points){
            key, sync_points_add(constraints, role.point_count, op->operation == PATAN_SCAN), role.point_count};
    uint32_t first = operations->items[index].first_sync_point;
    if (role.is_cause)
        participant_add(constraints, trace, (struct moment){op->start.location, op->begin}, first + role.feeds, false);
    if (role.is_effect)
        participant_add(constraints, trace, (struct moment){op->completion.location, op->end}, first + role.needs,
                        true);
}

/* At one moment a cause comes first, whatever the order in which the participants were found. */
static bool participant_before(const struct participant *a, const struct participant *b)
{
    return moment_equal(a->moment, b->moment) ? a->is_effect < b->is_effect
                                              : participant_before_moment(a, b->time, b->moment);
}

void constraints_collect(struct constraints *constraints, const struct trace *trace, const struct exchange *exchange)
{
    *constraints = (struct constraints){.participants = g_new0(participant_array, trace->processes.count),
                                        .processes = exchange->processes,
                                        .post = post_new(exchange->network)};
    collective_points_array operations = {0};
    struct id_map operation_by_key = {0};
    span_each (rank, exchange->processes) {
        const struct records *records = &trace->processes.items[rank].records;
        array_each (receive, &records->receives)
            add_message(constraints, trace, exchange, receive, receive->completion);
        array_each (probe, &records->probes)
            add_message(constraints, trace, exchange, &probe->found, probe->call);
        array_each (op, &records->collectives)
            if (op->matched)
                add_collective(constraints, trace, op, &operations, &operation_by_key);
    }
    replicas_link_messages(constraints, trace);
    replicas_link_collectives(constraints, trace, exchange, &operations, &operation_by_key);
    array_free(&operations);
    id_map_free(&operation_by_key);
    span_each (rank, exchange->processes)
        array_sort(&constraints->participants[rank], participant_before(a, b));
}

void constraints_free(struct constraints *constraints)
{
    span_each (rank, constraints->processes)
        array_free(&constraints->participants[rank]);
    g_free(constraints->participants);
    array_free(&constraints->sync_points);
    array_free(&constraints->replicas);
    post_free(&constraints->post);
}

void sync_points_reset(struct constraints *constraints)
{
    bool is_fed = false;
    array_each (sync_point, &constraints->sync_points) {
        *sync_point =
            (struct sync_point){INT64_MIN, INT64_MAX, is_fed, NONE, sync_point->first_replica, sync_point->feeds_next};
        is_fed = sync_point->feeds_next;
    }
}

void sync_points_measure(struct constraints *constraints)
{
    struct sync_point *sync_points = constraints->sync_points.items;
    sync_points_reset(constraints);
    span_each (rank, constraints->processes)
        array_each (participant, &constraints->participants[rank])
            sync_point_note(constraints, participant, participant->time + participant->shift);
    sync_points_catch_up(constraints);
    for (size_t i = 0, back = constraints->sync_points.count; back-- > 0; i++) {
        if (sync_points[i].feeds_next)
            sync_points[i + 1].latest_cause = MAX(sync_points[i + 1].latest_cause, sync_points[i].latest_cause);
        if (sync_points[back].feeds_next)
            sync_points[back].earliest_effect =
                MIN(sync_points[back].earliest_effect, sync_points[back + 1].earliest_effect);
    }
}

uint64_t constraints_count_violations(struct constraints *constraints)
{
    int64_t violations = 0;
    sync_points_measure(constraints);
    span_each (rank, constraints->processes)
        array_each (participant, &constraints->participants[rank])
            violations +=
                participant->is_effect && participant->time + participant->shift <
                                              constraints->sync_points.items[participant->sync_point].latest_cause;
    return network_sum(constraints->post.network, violations);
}
