/* The events that say where a location is: enter and leave, calling contexts, the program's life, buffer flushes. */
#include "analyzer/read/events/call_stack.h"

inline uint32_t region_events_find(struct reader *reader, OTF2_RegionRef id)
{
    uint32_t region = id_map_get(&reader->definitions->region_by_id, id);
    if (G_LIKELY(region != NONE))
        return region;
    reader->damage->counts[DAMAGE_UNDEFINED_REGION]++;
    return reader->definitions->unknown_region;
}

static uint32_t site_of(const struct reader *reader, const attribute_array *attributes)
{
    return id_map_get(&reader->definitions->site_by_id, attribute_value(reader, attributes, ATTRIBUTE_SITE));
}

inline bool region_events_too_deep(struct reader *reader)
{
    if (G_LIKELY(reader->stack.count < MAX_DEPTH))
        return false;
    reader->skipped_depth++;
    reader->damage->counts[DAMAGE_TOO_DEEP]++;
    return true;
}

/* Whether the region is open. If it is not the innermost one, those inside it are left first. */
static bool unwind_to(struct reader *reader, uint32_t region)
{
    size_t depth = reader->stack.count;
    while (depth && reader->stack.items[depth - 1].region != region)
        depth--;
    reader->damage->counts[DAMAGE_BAD_NESTING] += depth ? reader->stack.count - depth : 1;
    while (depth && reader->stack.count > depth)
        reader_leave(reader);
    return depth;
}

void region_events_leave(struct reader *reader, uint32_t region, const attribute_array *attributes)
{
    if (G_UNLIKELY(reader->skipped_depth)) {
        reader->skipped_depth--;
        return;
    }
    if (reader->tasking.is_complete)
        task_events_return(reader);
    enum region_role role = reader_region(reader, region)->role;
    if (role == ROLE_TASK && reader->stack.count &&
        reader->stack.items[0].region == reader->definitions->placeholder_region)
        region = reader->definitions->placeholder_region;
    if (G_UNLIKELY(!reader->stack.count || array_last(&reader->stack)->region != region) && !unwind_to(reader, region))
        return;
    reader_share_burst(reader, array_last(&reader->stack)->node);
    if (G_UNLIKELY(attributes->count) && !ending_events_end_call(reader, attributes))
        role = ROLE_PLAIN;
    if (G_UNLIKELY(reader->is_in_gap) && role != ROLE_TEAM_BARRIER && role != ROLE_TASKWAIT && role != ROLE_TASKGROUP)
        role = ROLE_PLAIN;
    if (role == ROLE_FILE)
        file_events_end_call(reader, attributes);
    else if (role == ROLE_DEVICE_CALL)
        device_events_end_call(reader, attributes);
    else if (role == ROLE_PROBE)
        message_events_end_probe(reader, attributes);
    else if (role == ROLE_INIT || role == ROLE_FINALIZE)
        reader_add_collective(reader, role == ROLE_INIT ? PATAN_INIT : PATAN_FINALIZE, reader->trace->world);
    else if (role == ROLE_COMPLETION && array_last(&reader->stack)->tested &&
             array_last(&reader->stack)->completed == NONE)
        reader_add_poll(reader, 1);
    else if (role >= ROLE_TEAM_BARRIER)
        sync_events_end_call(reader, role, attributes);
    reader_leave(reader);
}

/* Most leaves end the innermost call, and have nothing else to say. */
static inline __attribute__((always_inline, flatten)) bool leave_plain_region(struct reader *reader, uint32_t region,
                                                                              const attribute_array *attributes)
{
    if (!reader->stack.count || reader->skipped_depth || attributes->count)
        return false;
    const struct frame *frame = array_last(&reader->stack);
    enum region_role role = reader_region(reader, region)->role;
    if (frame->region != region || frame->node != reader->node ||
        (role > ROLE_ANNOTATION && (role != ROLE_COMPLETION || frame->tested)))
        return false;
    reader_leave(reader);
    return true;
}

void on_Enter(EVENT, OTF2_RegionRef id)
{
    struct reader *reader = reader_at(data, tick);
    if (!region_events_too_deep(reader)) {
        uint32_t region = region_events_find(reader, id);
        if (reader->tasking.is_complete)
            task_events_return(reader);
        if (reader->tasking.is_unknown)
            task_events_begin(reader, region);
        reader_enter(reader, reader_child(reader, reader->node, region, site_of(reader, attributes)));
        if (G_UNLIKELY(attributes->count))
            device_events_note_attributes(reader, attributes);
    }
}

void on_Leave(EVENT, OTF2_RegionRef id)
{
    struct reader *reader = reader_at(data, tick);
    uint32_t region = region_events_find(reader, id);
    if (!leave_plain_region(reader, region, attributes))
        region_events_leave(reader, region, attributes);
}

/* A context's source position lies inside its own region, and so is the call site of its child. */
static uint32_t context_add(struct reader *reader, const struct raw_context *context, uint32_t parent)
{
    const struct definitions *definitions = reader->definitions;
    const struct call_tree *tree = &reader->location->tree;
    if (tree->nodes.items[parent].depth > MAX_DEPTH) {
        reader->damage->counts[DAMAGE_TOO_DEEP]++;
        return parent;
    }
    const struct raw_context *caller = definition_find(&definitions->raw.contexts, context->parent);
    return reader_child(reader, parent, region_events_find(reader, context->region),
                        caller ? id_map_get(&definitions->site_by_id, caller->site) : NONE);
}

/* Resolves the callers on the way too, so that each context costs one step. */
uint32_t reader_resolve_context(struct reader *reader, OTF2_CallingContextRef id)
{
    const struct raw_definitions *raw = &reader->definitions->raw;
    const struct raw_context *context = definition_find(&raw->contexts, id);
    if (!context || context->is_cyclic || reader->location->tree.nodes.count > MAX_CALL_PATHS) {
        reader->damage->counts[DAMAGE_UNDEFINED_REGION]++;
        return reader_child(reader, reader->root, reader->definitions->unknown_region, NONE);
    }
    ARRAY(const struct raw_context *) chain = {0};
    for (; context && reader_find_context(reader, context->id) == NONE;
         context = definition_find(&raw->contexts, context->parent))
        *array_push(&chain) = context;
    uint32_t node = context ? reader_find_context(reader, context->id) : reader->root;
    while (chain.count) {
        context = chain.items[--chain.count];
        node = context_add(reader, context, node);
        id_map_put(&reader->node_by_context, id_pair(reader->root, context->id), node);
    }
    array_free(&chain);
    return node;
}

void on_CallingContextEnter(EVENT, OTF2_CallingContextRef context, G_GNUC_UNUSED uint32_t distance)
{
    struct reader *reader = reader_at(data, tick);
    if (!region_events_too_deep(reader)) {
        uint32_t node = reader_context_node(reader, context);
        if (reader->tasking.is_unknown)
            task_events_begin(reader, reader->location->tree.nodes.items[node].region);
        uint32_t caller = reader->location->tree.nodes.items[node].parent;
        if (caller != reader->node)
            reader_share_burst(reader, caller);
        reader_enter(reader, node);
        array_last(&reader->stack)->context = context;
        if (G_UNLIKELY(attributes->count))
            device_events_note_attributes(reader, attributes);
    }
}

void on_CallingContextLeave(EVENT, OTF2_CallingContextRef context)
{
    struct reader *reader = reader_at(data, tick);
    bool is_innermost = reader->stack.count && array_last(&reader->stack)->context == context;
    if (is_innermost && leave_plain_region(reader, array_last(&reader->stack)->region, attributes))
        return;
    uint32_t node = is_innermost ? array_last(&reader->stack)->node : reader_context_node(reader, context);
    region_events_leave(reader, reader->location->tree.nodes.items[node].region, attributes);
}

void on_ProgramBegin(EVENT, OTF2_StringRef path)
{
    struct reader *reader = reader_at(data, tick);
    uint32_t string = id_map_get(&reader->definitions->raw.strings.by_id, path);
    if (string != NONE && !reader->stack.count) {
        reader->root = reader_child(reader, OUTSIDE, PROGRAM_REGION + string, NONE);
        reader_enter(reader, reader->root);
    }
}

void on_ProgramEnd(EVENT, int64_t status)
{
    struct reader *reader = reader_at(data, tick);
    reader->location->ending.exited = status != OTF2_UNDEFINED_INT64;
    reader->location->ending.exit_status = status;
    while (reader->root != OUTSIDE && reader->stack.count) {
        reader->damage->counts[DAMAGE_LEFT_OPEN] += reader->stack.count > 1;
        reader_share_burst(reader, array_last(&reader->stack)->node);
        reader_leave(reader);
    }
    reader->root = OUTSIDE;
}

void on_BufferFlush(EVENT, OTF2_TimeStamp end)
{
    struct reader *reader = reader_at(data, tick);
    reader->flush_begin = reader->now;
    reader->flush_end = definitions_time(reader->definitions, end);
}
