/* Entering and leaving calls. Most events do one or the other, so both are inline. */
#pragma once

#include "analyzer/read/events/reader.h"

static inline __attribute__((always_inline)) void reader_enter(struct reader *reader, uint32_t node)
{
    reader->node = node;
    reader->burst = reader_append(reader, ENTRY_ENTER);
    *array_push(&reader->stack) = (struct frame){.node = node,
                                                 .region = reader->location->tree.nodes.items[node].region,
                                                 .context = OTF2_UNDEFINED_CALLING_CONTEXT,
                                                 .enter = reader->burst,
                                                 .collective_begin = reader->burst,
                                                 .completed = NONE,
                                                 .referred_to = reader->index_all_calls};
    if (reader->teams.count)
        team_events_entered(reader);
}

/* Leaves the innermost call. */
static inline void reader_leave(struct reader *reader)
{
    struct location *location = reader->location;
    struct timeline *timeline = &location->timeline;
    struct frame frame = reader->stack.items[--reader->stack.count];
    if (G_UNLIKELY(frame.completed != NONE && frame.completed != METRIC_MPI_POINT2POINT) &&
        reader_region(reader, frame.region)->role == ROLE_COMPLETION)
        timeline_relabel(timeline, frame.enter, timeline->entries.count, frame.node,
                         call_tree_variant(&location->tree, frame.node, frame.completed));

    /* A mark at this very moment can just as well be the leave. */
    const struct entry *last = array_last(&timeline->entries);
    if (last->kind == ENTRY_MARK && last->time == reader->now)
        timeline->entries.count--;
    reader->node = location->tree.nodes.items[frame.node].parent;
    reader->burst = reader_append(reader, ENTRY_LEAVE);
    if (frame.referred_to && timeline_nearby_leave(timeline, frame.enter) != reader->burst)
        id_map_put(&timeline->distant_leaves, frame.enter, reader->burst);
    if (reader->teams.count)
        team_events_left(reader, frame.enter);
}
