#include "analyzer/findings/post_mortem/post_mortem.h"

#include "analyzer/support/failure.h"

static struct place place_of(const struct trace *trace, const struct location *location, bool finalized)
{
    const struct ending *ending = &location->ending;
    struct place place = {.location = location - trace->locations.items, .rank = location->info.rank};
    place.callpath = location->facts.last_callpath;
    place.state = ending->stopped             ? PLACE_RECORDING_STOPPED
                  : ending->in_call           ? PLACE_IN_CALL
                  : finalized                 ? PLACE_FINALIZED
                  : ending->exited            ? PLACE_EXITED
                  : ending->polling           ? PLACE_POLLING
                  : place.callpath == OUTSIDE ? PLACE_NO_EVENTS
                                              : PLACE_AFTER_CALL;
    return place;
}

/* Returns whether the process was cut off. One that never initialised MPI may be from a trace that began later. */
static bool places_add(struct post_mortem *result, const struct trace *trace, uint32_t rank)
{
    const struct process *process = &trace->processes.items[rank];
    bool initialised = false, finalized = false, cut_off = false;
    for (uint32_t thread = 0; thread < process->location_count; thread++) {
        initialised |= process_location(trace, rank, thread)->facts.initialised != INT64_MAX;
        finalized |= process_location(trace, rank, thread)->facts.did_finalize;
    }
    for (uint32_t thread = 0; thread < process->location_count; thread++) {
        struct place place = place_of(trace, process_location(trace, rank, thread), finalized);
        if ((thread == 0 && process_location(trace, rank, 0)->info.kind == PATAN_THREAD) ||
            place.state == PLACE_IN_CALL || place.state == PLACE_POLLING)
            *array_push(&result->places) = place;
        if (place.state == PLACE_RECORDING_STOPPED)
            return false;
        cut_off |= process_location(trace, rank, thread)->ending.is_cut;
    }
    return !finalized && (cut_off || initialised);
}

void post_mortem_examine(struct post_mortem *result, struct trace *trace, struct exchange *exchange,
                         GPtrArray *warnings)
{
    *result = (struct post_mortem){0};
    uint32_t ranks = trace->processes.count, cut_off = 0;
    for (uint32_t rank = 0; rank < ranks; rank++)
        cut_off += places_add(result, trace, rank);
    if (!cut_off) {
        array_free(&result->places);
        return;
    }
    post_mortem_gather(trace, exchange);
    if (!network_leads(exchange->network))
        return;
    blocked_ops_find(result, trace);
    deadlocks_find(result, trace);
    warn(warnings, "%s, and %u of %u ranks did not finish: the figures cover the calls that returned",
         trace->run.is_snapshot ? "this is a snapshot" : "the run was cut off", cut_off, ranks);
}

void post_mortem_free(struct post_mortem *result)
{
    array_each (place, &result->places)
        array_free(&place->blocked_ops);
    array_each (absence, &result->absences)
        array_free(&absence->ranks);
    array_each (deadlock, &result->deadlocks)
        array_free(&deadlock->places);
    array_free(&result->places);
    array_free(&result->absences);
    array_free(&result->deadlocks);
}
