#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/result/json_values.h"

static json_t *blocked_op_json(const struct blocked_op *blocked_op, const struct trace *trace)
{
    static const char *const kinds[] = {
        [PENDING_SEND] = "send", [PENDING_RECEIVE] = "receive", [PENDING_COLLECTIVE] = "collective"};
    const struct pending *op = &blocked_op->operation;
    return json_pack("{ss ss so* so* so*}", "operation", kinds[op->kind], "communicator",
                     trace->communicators.items[op->communicator].name, "peer", json_index(op->peer), "tag",
                     json_index(op->kind == PENDING_COLLECTIVE ? NONE : op->tag), "absence",
                     json_index(blocked_op->absence));
}

static json_t *place_json(const struct place *place, const struct trace *trace)
{
    static const char *const states[] = {
        [PLACE_IN_CALL] = "in_call",       [PLACE_POLLING] = "polling",
        [PLACE_AFTER_CALL] = "after_call", [PLACE_EXITED] = "exited",
        [PLACE_FINALIZED] = "finalized",   [PLACE_RECORDING_STOPPED] = "recording_stopped",
        [PLACE_NO_EVENTS] = "no_events"};
    const struct ending *ending = &trace->locations.items[place->location].ending;
    patan_time last_event = trace->locations.items[place->location].facts.extent.until;
    bool went_on = place->state <= PLACE_AFTER_CALL;
    json_t *waits = json_array();
    array_each (blocked_op, &place->blocked_ops)
        json_array_append_new(waits, blocked_op_json(blocked_op, trace));
    return json_pack("{si ss so* so* so* so* so* so}", "location", place->location, "state", states[place->state],
                     "callpath", json_callpath(place->callpath), "exit_status",
                     ending->exited ? json_integer(ending->exit_status) : NULL, "duration",
                     ending->stay && went_on ? json_seconds(ending->stay) : NULL, "last_event",
                     went_on ? json_seconds(last_event) : NULL, "last_seen",
                     ending->stay && went_on ? json_seconds(last_event + ending->silence) : NULL, "waits", waits);
}

json_t *post_mortem_json(const struct post_mortem *result, const struct trace *trace)
{
    json_t *places = json_array(), *absences = json_array(), *deadlocks = json_array();
    array_each (place, &result->places)
        json_array_append_new(places, place_json(place, trace));
    array_each (absence, &result->absences)
        json_array_append_new(absences, json_indices(absence->ranks.items, absence->ranks.count));
    array_each (deadlock, &result->deadlocks) {
        json_t *ranks = json_array();
        array_each (place, &deadlock->places)
            json_array_append_new(ranks, json_integer(result->places.items[*place].rank));
        json_array_append_new(deadlocks, json_pack("{so sb}", "ranks", ranks, "certain", deadlock->is_certain));
    }
    return json_pack("{so so so so sb}", "places", places, "absences", absences, "deadlocks", deadlocks, "duration",
                     json_seconds(trace_duration(trace) + trace_silence(trace)), "snapshot", trace->run.is_snapshot);
}
