
#include <inttypes.h>

#include "analyzer/analysis/summary/summary.h"
#include "analyzer/findings/names.h"
#include "analyzer/model/during.h"
#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"

enum { MAX_GROUPS = 8, MAX_DEADLOCKS = 2, MAX_CYCLE = 6 };

/* A job that runs well is in some call at any moment. */
#define LEAST_STAY (PATAN_SECOND / 10)

/* Places that differ in nothing but their peers. */
struct alike {
    const struct place *first;
    ARRAY(uint32_t) locations, peers;
    patan_time shortest_stay;
    bool has_threads;
    bool same_offset; /* Each waits for the rank at the same distance around the ring. */
};

typedef ARRAY(struct alike) alike_array;

static char *place_key(const struct trace *trace, const struct place *place)
{
    const struct blocked_op none = {0}, *first = place->blocked_ops.count ? place->blocked_ops.items : &none;
    bool has_call = place->state <= PLACE_EXITED;
    return g_strdup_printf("%d %u %" PRId64 " %zu %d %u %u %u %d", place->state, has_call ? place->callpath : 0,
                           trace->locations.items[place->location].ending.exit_status, place->blocked_ops.count,
                           first->operation.kind, first->operation.communicator, first->operation.tag, first->absence,
                           first->operation.peer == NONE);
}

static uint32_t peer_offset(const struct trace *trace, const struct place *place)
{
    uint32_t ranks = trace->processes.count;
    return (place->blocked_ops.items[0].operation.peer + ranks - place->rank) % ranks;
}

/* The odd ones out come first, since they are usually the cause. */
static alike_array places_group(const struct post_mortem *result, const struct trace *trace)
{
    alike_array groups = {0};
    g_autoptr(GHashTable) group_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_each (place, &result->places) {
        char *key = place_key(trace, place);
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(group_by_key, key)) ?: groups.count + 1;
        g_hash_table_insert(group_by_key, key, GSIZE_TO_POINTER(number));
        if (number > groups.count)
            *array_push(&groups) = (struct alike){.first = place, .shortest_stay = INT64_MAX, .same_offset = true};
        struct alike *group = &groups.items[number - 1];
        *array_push(&group->locations) = place->location;
        group->shortest_stay = MIN(group->shortest_stay, trace->locations.items[place->location].ending.stay);
        group->has_threads |= trace->processes.items[place->rank].location_count > 1;
        if (place->blocked_ops.count && place->blocked_ops.items[0].operation.peer != NONE) {
            *array_push(&group->peers) = place->blocked_ops.items[0].operation.peer;
            group->same_offset &= peer_offset(trace, place) == peer_offset(trace, group->first);
        }
    }
    array_sort(&groups, a->locations.count < b->locations.count);
    return groups;
}

static char *describe_peers(const struct trace *trace, const struct alike *group)
{
    if (!group->peers.count)
        return g_strdup("any rank");
    if (group->peers.count < 3 || !group->same_offset)
        return text_ranks(group->peers.items, group->peers.count);
    uint32_t ahead = peer_offset(trace, group->first), behind = trace->processes.count - ahead;
    return g_strdup_printf("its own rank %c %u", ahead <= behind ? '+' : '-', MIN(ahead, behind));
}

static void append_blocked_ops(GString *line, const struct post_mortem *result, const struct trace *trace,
                               const struct alike *group)
{
    const struct place *place = group->first;
    const struct pending *op = &place->blocked_ops.items[0].operation;
    const char *communicator = trace->communicators.items[op->communicator].name;
    if (op->kind == PENDING_COLLECTIVE) {
        const struct absence *absence = &result->absences.items[place->blocked_ops.items[0].absence];
        g_autofree char *missing = text_ranks(absence->ranks.items, absence->ranks.count);
        g_string_append_printf(line, " on %s; missing: %s", communicator, missing);
    } else {
        g_autofree char *peers = describe_peers(trace, group);
        g_autofree char *tag = op->tag == NONE ? g_strdup("any tag") : g_strdup_printf("tag %u", op->tag);
        g_string_append_printf(line, ", waiting to %s %s, %s, %s",
                               op->kind == PENDING_SEND ? "send to" : "receive from", peers, tag, communicator);
    }
    if (place->blocked_ops.count > 1)
        g_string_append_printf(line, " (and for %zu more)", place->blocked_ops.count - 1);
}

static void append_group(GString *out, const struct post_mortem *result, const struct trace *trace,
                         const struct alike *group)
{
    static const char *const states[] = {[PLACE_IN_CALL] = "in",
                                         [PLACE_POLLING] = "polling with",
                                         [PLACE_AFTER_CALL] = "computing, some time after",
                                         [PLACE_EXITED] = "exited without MPI_Finalize, after",
                                         [PLACE_FINALIZED] = "past MPI_Finalize",
                                         [PLACE_RECORDING_STOPPED] = "unknown, as the recording had stopped",
                                         [PLACE_NO_EVENTS] = "no events"};
    const struct place *place = group->first;
    const struct ending *ending = &trace->locations.items[place->location].ending;
    bool has_call = place->state <= PLACE_EXITED && place->callpath != OUTSIDE;
    g_autofree char *ranks =
        name_of_locations(trace, group->locations.items, group->locations.count, group->has_threads);
    g_autofree char *call = has_call ? name_of_region(place_region(trace, place)) : NULL;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %s%s%s", ranks, states[place->state], call ? " " : "", call ?: "");
    g_autofree char *stay = text_duration(group->shortest_stay);
    if (place->state <= PLACE_AFTER_CALL && group->shortest_stay >= LEAST_STAY)
        g_string_append_printf(line, place->state == PLACE_AFTER_CALL ? ", at least %s ago" : " for at least %s", stay);
    if (place->state == PLACE_EXITED)
        g_string_append_printf(line, " (status %" PRId64 ")", ending->exit_status);
    if (place->blocked_ops.count)
        append_blocked_ops(line, result, trace, group);
    else if (trace->locations.items[place->location].pending.count && place->state == PLACE_IN_CALL)
        g_string_append(line, ", which had what it needed to return");
    text_append_wrapped(out, "  ", line->str, SCREEN_WIDTH);
    if (has_call) {
        g_autofree char *where = name_of_place(trace, place->callpath, SCREEN_WIDTH - 6);
        text_append_wrapped(out, "      ", where, SCREEN_WIDTH);
    }
}

static void append_deadlock(GString *out, const struct post_mortem *result, const struct trace *trace,
                            const struct deadlock *deadlock)
{
    g_autoptr(GString) text = g_string_new(deadlock->is_certain ? "Deadlock:" : "Probable deadlock:");
    for (size_t i = 0; i < MIN(deadlock->places.count, MAX_CYCLE); i++) {
        const struct place *place = &result->places.items[deadlock->places.items[i]];
        g_autofree char *source = name_of_source(trace, place->callpath);
        g_string_append_printf(text, "%s rank %u in %s",
                               i == 0   ? ""
                               : i == 1 ? " waits for"
                                        : ", which waits for",
                               place->rank, place_region(trace, place)->name);
        if (source)
            g_string_append_printf(text, " (%s)", source);
    }
    if (deadlock->places.count > MAX_CYCLE)
        g_string_append_printf(text, ", and so on through %zu more ranks, the last of",
                               deadlock->places.count - MAX_CYCLE);
    g_string_append_printf(text, "%s waits for rank %u. Reorder these calls, or use MPI_Sendrecv or non-blocking ones.",
                           deadlock->places.count > MAX_CYCLE ? " which"
                           : deadlock->places.count > 1       ? ", which"
                                                              : "",
                           result->places.items[deadlock->places.items[0]].rank);
    text_append_wrapped(out, "", text->str, SCREEN_WIDTH);
}

void post_mortem_append_text(GString *out, const struct post_mortem *result, const struct trace *trace)
{
    if (!result->places.count)
        return;
    g_string_append_printf(out, "\n%s. Where the ranks were:\n",
                           trace->run.is_snapshot ? "This is a snapshot of a running job" : "The run was cut off");
    alike_array groups = places_group(result, trace);
    array_each (group, &groups) {
        if (group - groups.items < MAX_GROUPS)
            append_group(out, result, trace, group);
        array_free(&group->locations);
        array_free(&group->peers);
    }
    if (groups.count > MAX_GROUPS)
        g_string_append_printf(out, "  ... and %zu more groups; cube.json lists every rank\n",
                               groups.count - MAX_GROUPS);
    array_free(&groups);
    for (size_t i = 0; i < MIN(result->deadlocks.count, MAX_DEADLOCKS); i++)
        append_deadlock(out, result, trace, &result->deadlocks.items[i]);
    if (result->deadlocks.count > MAX_DEADLOCKS)
        g_string_append_printf(out, "... and %zu more such cycles\n", result->deadlocks.count - MAX_DEADLOCKS);
    g_autofree char *silence = text_duration(trace_silence(trace)), *duration = text_duration(trace_duration(trace));
    if (trace_silence(trace) >= LEAST_STAY && !during_is_all(trace))
        g_string_append_printf(out, "No call returned in the last %s, which therefore do not count.\n", silence);
    else if (trace_silence(trace) >= LEAST_STAY)
        g_string_append_printf(out, "No call returned in the last %s. The figures below are those of the first %s.\n",
                               silence, duration);
}
