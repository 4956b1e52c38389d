/* How a location's events end: calls that never returned, polls that found nothing, a recording that was switched off.
 */
#include "analyzer/read/events/reader.h"

void on_MpiRequestTest(EVENT, uint64_t request)
{
    uint64_t kind = attribute_value(data, attributes, ATTRIBUTE_PENDING);
    struct reader *reader = reader_at(data, tick);
    if (kind < PENDING_SEND || kind > PENDING_COLLECTIVE) {
        if (reader->stack.count)
            array_last(&reader->stack)->tested = true;
        return;
    }
    uint32_t call = reader_call(reader).position, communicator = attribute_communicator(reader, attributes);
    if (call != reader->pending_call)
        reader->location->pending.count = 0;
    reader->pending_call = call;
    if (communicator != NONE)
        *array_push(&reader->location->pending) = (struct pending){
            .kind = kind,
            .communicator = communicator,
            .peer = reader_peer(reader, communicator, attribute_value(reader, attributes, ATTRIBUTE_PEER)),
            .tag = attribute_value(reader, attributes, ATTRIBUTE_TAG),
            .is_request = request != 0};
}

void on_MeasurementOnOff(EVENT, OTF2_MeasurementMode mode)
{
    struct reader *reader = reader_at(data, tick);
    bool *stopped = &reader->location->ending.stopped;
    if (*stopped == (mode == OTF2_MEASUREMENT_OFF))
        return;
    *stopped = !*stopped;
    uint32_t position = reader_append(reader, ENTRY_SWITCH);
    if (*stopped) {
        reader->stopped_at = position;
        return;
    }
    *array_push(&reader->location->pauses) = (struct pause){reader->stopped_at, position};
    /* Other recorders leave out the messages of a pause. */
    reader->damage->counts[DAMAGE_PAUSED] += reader->definitions->attributes[ATTRIBUTE_UNFINISHED] == NONE;
}

bool ending_events_end_call(struct reader *reader, const attribute_array *attributes)
{
    uint64_t polls = attribute_value(reader, attributes, ATTRIBUTE_POLLS);
    if (polls != NO_VALUE && reader_region(reader, array_last(&reader->stack)->region)->role != ROLE_FILE)
        reader_add_poll(reader, MAX(polls, 1));
    if (attribute_value(reader, attributes, ATTRIBUTE_UNFINISHED) == NO_VALUE)
        return true;
    /* The calls around an unfinished one are unfinished too, and come later with earlier positions. */
    uint32_t call = reader_call(reader).position;
    reader->unfinished_leave = reader->location->timeline.entries.count;
    if (reader->unfinished == NONE || call > reader->unfinished) {
        reader->damage->counts[DAMAGE_JUMPED_OUT]++;
        reader->unfinished = call;
    }
    return false;
}

static uint32_t find_call_before(const struct reader *reader, size_t position)
{
    const struct location *location = reader->location;
    for (size_t i = position; i-- > 0;) {
        const struct entry *entry = &location->timeline.entries.items[i];
        const struct call_node *node = &location->tree.nodes.items[entry->node];
        if (entry->kind == ENTRY_ENTER && node->kind != METRIC_OVERHEAD && node->region < PROGRAM_REGION)
            return i;
    }
    return NONE;
}

/* The position from which on the location was in its last call, or past it. Fruitless polls in a row are one stay. */
static uint32_t find_stay(const struct reader *reader)
{
    const struct location *location = reader->location;
    uint32_t since = location->ending.last_call, before = since;
    if (!location->ending.in_call && !location->ending.polling)
        return reader->unfinished == since || reader->stack.count ? since : timeline_leave(&location->timeline, since);
    size_t polls = location->records.polls.count - location->ending.polling;
    while (polls-- > 0 &&
           (before = find_call_before(reader, before)) == location->records.polls.items[polls].call.position)
        since = before;
    return since;
}

void ending_events_finish(struct reader *reader)
{
    struct ending *ending = &reader->location->ending;
    ending->silence = MAX(reader->last_seen - reader->now, 0) * (reader->last_seen != 0);
    const struct records *records = &reader->location->records;
    ending->last_call = find_call_before(reader, reader->location->timeline.entries.count);
    reader->damage->counts[DAMAGE_STOPPED] += ending->stopped;
    if (ending->last_call == NONE)
        return;
    /* Other recorders just leave the call open. */
    uint32_t node = reader->location->timeline.entries.items[ending->last_call].node;
    uint32_t kind = reader->location->tree.nodes.items[node].kind;
    bool left_open = reader->stack.count && array_last(&reader->stack)->enter == ending->last_call && kind_is_mpi(kind);
    ending->in_call = left_open || (reader->unfinished == ending->last_call && kind != METRIC_COMP);
    /* An outer call that is unfinished at the end, such as a parallel region, was not jumped out of either. */
    ending->is_cut = left_open || (reader->unfinished != NONE && reader->unfinished_leave > ending->last_call);
    ending->polling = records->polls.count && array_last(&records->polls)->call.position == ending->last_call;
    reader->damage->counts[DAMAGE_JUMPED_OUT] -= ending->is_cut && !left_open;
    if (reader->last_seen)
        ending->stay = ending->silence + reader->now - reader->location->timeline.entries.items[find_stay(reader)].time;
    if (reader->pending_call != ending->last_call)
        reader->location->pending.count = 0;
}
