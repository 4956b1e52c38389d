/*
 * A job that is killed at some random moment has many ranks inside calls that were about to return. Only an operation
 * whose other side is missing from the trace is a blocked operation.
 */
#include "analyzer/findings/post_mortem/post_mortem.h"

static bool fits(uint32_t wanted, uint32_t actual)
{
    return wanted == NONE || wanted == actual;
}

static bool receive_takes(const struct pending *receive, const struct unreceived *message)
{
    return receive->communicator == message->communicator && fits(receive->peer, message->sender) &&
           (fits(receive->tag, message->tag) || message->tag == NONE);
}

static bool receive_is_blocked(const struct trace *trace, uint32_t rank, const struct pending *receive)
{
    array_each (message, &trace->processes.items[rank].unreceived)
        if (receive_takes(receive, message))
            return false;
    return true;
}

static bool send_is_blocked(const struct trace *trace, uint32_t rank, const struct pending *send)
{
    if (send->peer == NONE)
        return false;
    const struct process *peer = &trace->processes.items[send->peer];
    struct unreceived sent = {rank, send->communicator, send->tag};
    for (uint32_t thread = 0; thread < peer->location_count; thread++)
        array_each (receive, &process_location(trace, send->peer, thread)->pending)
            if (receive->kind == PENDING_RECEIVE && receive_takes(receive, &sent))
                return false;
    array_each (message, &peer->unreceived)
        if (message->sender == rank && message->communicator == send->communicator && fits(message->tag, send->tag))
            return true;
    return false;
}

/* The trace does not say what a receive was posted for unless it completed or was being waited for. */
static bool has_unknown_receives(const struct trace *trace, uint32_t rank)
{
    uint32_t known = 0;
    for (uint32_t thread = 0; thread < trace->processes.items[rank].location_count; thread++)
        array_each (receive, &process_location(trace, rank, thread)->pending)
            known += receive->kind == PENDING_RECEIVE && receive->is_request;
    return trace->processes.items[rank].open_receives > known;
}

static uint32_t ending_region(const struct trace *trace, const struct location *location)
{
    return trace->tree.nodes.items[location->facts.last_callpath].region;
}

static uint32_t pending_communicator(const struct trace *trace, const struct location *location,
                                     const struct pending *op)
{
    return trace->regions.items[ending_region(trace, location)].role == ROLE_FINALIZE ? trace->world : op->communicator;
}

/*
 * The operations that a rank has begun on a communicator. The one that it is inside of counts if it is the right call;
 * a last one that it has merely started cannot be the partner of a blocking call.
 */
static uint32_t count_arrivals(const struct trace *trace, uint32_t rank, uint32_t communicator, uint32_t region)
{
    uint32_t count = 0;
    bool last_is_open = false, is_inside = false;
    array_each (arrivals, &trace->processes.items[rank].arrivals) {
        if (arrivals->communicator == communicator) {
            count = arrivals->count;
            last_is_open = arrivals->last_is_open;
        }
    }
    for (uint32_t thread = 0; thread < trace->processes.items[rank].location_count; thread++) {
        const struct location *location = process_location(trace, rank, thread);
        array_each (op, &location->pending)
            is_inside |= op->kind == PENDING_COLLECTIVE && !op->is_request &&
                         ending_region(trace, location) == region &&
                         pending_communicator(trace, location, op) == communicator;
    }
    return is_inside ? count + 1 : count - (last_is_open && trace->regions.items[region].role != ROLE_COMPLETION);
}

/* Shared by all who wait in the operation, or it would cost the square of its size. */
static uint32_t absence_find(struct post_mortem *result, const struct trace *trace, uint32_t rank,
                             uint32_t communicator, uint32_t region)
{
    struct absence absence = {communicator, region, count_arrivals(trace, rank, communicator, region), {0}};
    array_each (known, &result->absences)
        if (known->communicator == communicator && known->region == region && known->arrivals == absence.arrivals)
            return known - result->absences.items;
    uint32_t group = trace->communicators.items[communicator].group;
    for (uint32_t member = 0; group != NONE && member < trace->groups.items[group].processes.count; member++) {
        uint32_t other = trace->groups.items[group].processes.items[member];
        if (count_arrivals(trace, other, communicator, region) < absence.arrivals)
            *array_push(&absence.ranks) = other;
    }
    *array_push(&result->absences) = absence;
    return result->absences.count - 1;
}

static void place_add_blocked_ops(struct post_mortem *result, const struct trace *trace, struct place *place,
                                  enum pending_kind kind)
{
    const struct location *location = &trace->locations.items[place->location];
    array_each (op, &location->pending) {
        struct blocked_op blocked_op = {*op, NONE};
        if (op->kind != kind)
            continue;
        if (kind == PENDING_COLLECTIVE)
            blocked_op.absence = absence_find(result, trace, place->rank, pending_communicator(trace, location, op),
                                              ending_region(trace, location));
        if (kind == PENDING_COLLECTIVE ? result->absences.items[blocked_op.absence].ranks.count > 0
            : kind == PENDING_RECEIVE  ? receive_is_blocked(trace, place->rank, op)
                                       : send_is_blocked(trace, place->rank, op))
            *array_push(&place->blocked_ops) = blocked_op;
    }
}

static bool name_matches(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS, 0);
}

static void place_examine(struct post_mortem *result, const struct trace *trace, struct place *place)
{
    const char *call = place_region(trace, place)->name;
    bool any_will_do = name_matches("^MPI_(Wait|Test)(any|some)", call);
    place_add_blocked_ops(result, trace, place, PENDING_RECEIVE);
    place->is_certain = place->blocked_ops.count > 0;
    place_add_blocked_ops(result, trace, place, PENDING_COLLECTIVE);
    /* A send may have been buffered long ago, so sends explain a call only if nothing else does, and one of them must.
     */
    place->needs_all = place->blocked_ops.count && !any_will_do;
    if (!place->needs_all)
        place_add_blocked_ops(result, trace, place, PENDING_SEND);
    if (any_will_do && place->blocked_ops.count < trace->locations.items[place->location].pending.count)
        place->blocked_ops.count = 0;

    place->is_certain |=
        name_matches("^MPI_(Ssend|Barrier|Allreduce|Allgather|Alltoall|Finalize|Comm_(dup|split))$", call);
    array_each (blocked_op, &place->blocked_ops)
        if (blocked_op->operation.kind == PENDING_SEND && has_unknown_receives(trace, blocked_op->operation.peer))
            place->is_certain = false;
    /* A program may give up polling whenever it likes. */
    place->is_certain &= place->state == PLACE_IN_CALL;
}

void blocked_ops_find(struct post_mortem *result, const struct trace *trace)
{
    array_each (place, &result->places)
        if (place->state == PLACE_IN_CALL || place->state == PLACE_POLLING)
            place_examine(result, trace, place);
}
