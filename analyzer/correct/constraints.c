#include "analyzer/correct/constraints.h"

#include <stdatomic.h>

#include "analyzer/support/sort.h"

/* Only what MPI guarantees: a member that needs no data from another may leave before that one has come. */
static bool is_cause(const struct collective *op)
{
    switch (op->operation) {
    case PATAN_BARRIER:
        return true;
    case PATAN_ONE_TO_ALL:
        return op->member == op->root;
    case PATAN_ALL_TO_ALL:
    case PATAN_ALL_TO_ONE:
    case PATAN_SCAN:
        return op->bytes_sent && !op->is_irregular;
    default:
        return false;
    }
}

static bool is_effect(const struct collective *op)
{
    switch (op->operation) {
    case PATAN_BARRIER:
        return true;
    case PATAN_ALL_TO_ONE:
        return op->member == op->root;
    case PATAN_ALL_TO_ALL:
    case PATAN_ONE_TO_ALL:
    case PATAN_SCAN:
        return op->bytes_received && !op->is_irregular;
    default:
        return false;
    }
}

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
        found |= op->matched && op->awaited.location != NONE && is_effect(op) &&
                 trace_time(trace, op->completion.location, op->end) < op->awaited_begin;
    if (found)
        search->found = true;
}

bool constraints_are_violated(const struct trace *trace, struct exchange *exchange)
{
    struct search search = {.trace = trace};
    exchange_step(exchange, trace->processes.count, search_process, &search);
    return search.found;
}

static uint32_t meetings_add(struct constraints *constraints, uint32_t count, bool chained)
{
    for (uint32_t i = 0; i < count; i++)
        *array_push(&constraints->meetings) = (struct meeting){.feeds_next = chained && i + 1 < count};
    return constraints->meetings.count - count;
}

static void party_add(struct constraints *constraints, const struct trace *trace, struct moment moment,
                      uint32_t meeting, bool as_effect)
{
    party_array *parties = &constraints->parties[trace->locations.items[moment.location].info.rank];
    *array_push(parties) = (struct party){moment_time(trace, moment), 0, moment, meeting, as_effect};
}

static void add_message(struct constraints *constraints, const struct trace *trace, const struct receive *receive,
                        struct moment call)
{
    if (receive->send.location == NONE)
        return;
    uint32_t meeting = meetings_add(constraints, 1, false);
    party_add(constraints, trace, receive->send, meeting, false);
    party_add(constraints, trace, call_leave(trace, call), meeting, true);
}

static void add_collective(struct constraints *constraints, const struct trace *trace, const struct collective *op,
                           struct id_map *first_meetings)
{
    uint32_t second_side = trace->communicators.items[op->communicator].second_side;
    bool is_scan = op->operation == PATAN_SCAN;
    uint32_t first = id_map_get(first_meetings, id_pair(op->communicator, op->sequence));
    if (first == NONE) {
        first = meetings_add(constraints,
                             is_scan       ? communicator_size(trace, op->communicator)
                             : second_side ? 2
                                           : 1,
                             is_scan);
        id_map_put(first_meetings, id_pair(op->communicator, op->sequence), first);
    }
    uint32_t own = is_scan ? op->member : second_side && op->member >= second_side;
    if (is_cause(op))
        party_add(constraints, trace, (struct moment){op->start.location, op->begin}, first + own, false);
    if (is_effect(op))
        party_add(constraints, trace, (struct moment){op->completion.location, op->end},
                  first + (second_side && !is_scan ? !own : own), true);
}

static bool party_before(const void *a, const void *second, G_GNUC_UNUSED const void *context)
{
    const struct party *b = second;
    return party_before_moment(a, b->time, b->moment);
}

void constraints_collect(struct constraints *constraints, const struct trace *trace)
{
    *constraints = (struct constraints){.parties = g_new0(party_array, trace->processes.count),
                                        .process_count = trace->processes.count};
    struct id_map first_meetings = {0};
    array_each (process, &trace->processes) {
        array_each (receive, &process->records.receives)
            add_message(constraints, trace, receive, receive->completion);
        array_each (probe, &process->records.probes)
            add_message(constraints, trace, &probe->found, probe->call);
        array_each (op, &process->records.collectives)
            if (op->matched && (is_cause(op) || is_effect(op)))
                add_collective(constraints, trace, op, &first_meetings);
    }
    id_map_free(&first_meetings);
    for (uint32_t rank = 0; rank < constraints->process_count; rank++)
        array_sort(&constraints->parties[rank], party_before, NULL);
}

void constraints_free(struct constraints *constraints)
{
    for (uint32_t rank = 0; rank < constraints->process_count; rank++)
        array_free(&constraints->parties[rank]);
    g_free(constraints->parties);
    array_free(&constraints->meetings);
}

void meetings_reset(struct constraints *constraints)
{
    bool is_fed = false;
    array_each (meeting, &constraints->meetings) {
        *meeting = (struct meeting){INT64_MIN, INT64_MAX, is_fed, NONE, meeting->feeds_next};
        is_fed = meeting->feeds_next;
    }
    for (uint32_t rank = 0; rank < constraints->process_count; rank++)
        array_each (party, &constraints->parties[rank])
            constraints->meetings.items[party->meeting].missing_causes += !party->is_effect;
}

uint64_t constraints_count_violations(struct constraints *constraints)
{
    struct meeting *meetings = constraints->meetings.items;
    meetings_reset(constraints);
    for (uint32_t rank = 0; rank < constraints->process_count; rank++) {
        array_each (party, &constraints->parties[rank]) {
            struct meeting *meeting = &meetings[party->meeting];
            if (party->is_effect)
                meeting->earliest_effect = MIN(meeting->earliest_effect, party->time + party->shift);
            else
                meeting->latest_cause = MAX(meeting->latest_cause, party->time + party->shift);
        }
    }
    for (size_t i = 0, back = constraints->meetings.count; back-- > 0; i++) {
        if (meetings[i].feeds_next)
            meetings[i + 1].latest_cause = MAX(meetings[i + 1].latest_cause, meetings[i].latest_cause);
        if (meetings[back].feeds_next)
            meetings[back].earliest_effect = MIN(meetings[back].earliest_effect, meetings[back + 1].earliest_effect);
    }

    uint64_t violations = 0;
    for (uint32_t rank = 0; rank < constraints->process_count; rank++)
        array_each (party, &constraints->parties[rank])
            violations += party->is_effect && party->time + party->shift < meetings[party->meeting].latest_cause;
    return violations;
}
