/* The events that say where a location is: enter and leave, calling contexts, the program's life, buffer flushes. */
#include "analyzer/read/reader.h"

static uint32_t region_of(struct reader *reader, OTF2_RegionRef id)
{
    uint32_t region = id_map_get(&reader->definitions->region_by_id, id);
    if (G_LIKELY(region != NONE))
        return region;
    reader->damage->counts[DAMAGE_UNDEFINED_REGION]++;
    return reader->definitions->unknown_region;
}

static uint32_t site_of(const struct reader *reader, OTF2_AttributeList *attributes)
{
    return id_map_get(&reader->definitions->site_by_id, attribute_value(reader, attributes, ATTRIBUTE_SITE));
}

static bool too_deep(struct reader *reader)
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

static void leave_region(struct reader *reader, uint32_t region, OTF2_AttributeList *attributes)
{
    if (G_UNLIKELY(reader->skipped_depth)) {
        reader->skipped_depth--;
        return;
    }
    enum region_role role = reader_region(reader, region)->role;
    if (role == ROLE_TASK && reader->stack.count &&
        reader->stack.items[0].region == reader->definitions->placeholder_region)
        region = reader->definitions->placeholder_region;
    if (G_UNLIKELY(!reader->stack.count || array_last(&reader->stack)->region != region) && !unwind_to(reader, region))
        return;
    reader_share_gap(reader, array_last(&reader->stack)->node);
    if (G_UNLIKELY(OTF2_AttributeList_GetNumberOfElements(attributes)) && !ending_events_end_call(reader, attributes))
        role = ROLE_PLAIN;
    if (role == ROLE_PROBE)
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

static OTF2_CallbackCode on_enter(EVENT, OTF2_RegionRef id)
{
    struct reader *reader = reader_at(data, tick);
    if (!too_deep(reader)) {
        uint32_t region = region_of(reader, id);
        if (reader->tasking.is_unknown)
            task_events_begin(reader, region);
        reader_enter(reader, reader_child(reader, reader->node, region, site_of(reader, attributes)));
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(EVENT, OTF2_RegionRef region)
{
    struct reader *reader = reader_at(data, tick);
    leave_region(reader, region_of(reader, region), attributes);
    return OTF2_CALLBACK_SUCCESS;
}

/* A context's source position lies inside its own region, and so is the call site of its child. */
static uint32_t context_resolve(struct reader *reader, OTF2_CallingContextRef id)
{
    const struct definitions *definitions = reader->definitions;
    ARRAY(const struct raw_context *) chain = {0};
    const struct raw_context *context = definition_find(&definitions->raw.contexts, id);
    for (; context && chain.count < MAX_DEPTH; context = definition_find(&definitions->raw.contexts, context->parent))
        *array_push(&chain) = context;

    uint32_t node = reader->root, site = NONE;
    if (context || !chain.count) {
        /* Undefined, or its parents form a cycle. */
        reader->damage->counts[DAMAGE_UNDEFINED_REGION]++;
        node = reader_child(reader, node, definitions->unknown_region, NONE);
        chain.count = 0;
    }
    while (chain.count) {
        context = chain.items[--chain.count];
        node = reader_child(reader, node, region_of(reader, context->region), site);
        site = id_map_get(&definitions->site_by_id, context->site);
    }
    array_free(&chain);
    return node;
}

uint32_t reader_context_node(struct reader *reader, OTF2_CallingContextRef id)
{
    uint32_t node = id_map_get(&reader->node_by_context, id_pair(reader->root, id));
    if (G_UNLIKELY(node == NONE)) {
        node = context_resolve(reader, id);
        id_map_put(&reader->node_by_context, id_pair(reader->root, id), node);
    }
    return node;
}

static OTF2_CallbackCode on_context_enter(EVENT, OTF2_CallingContextRef context, G_GNUC_UNUSED uint32_t distance)
{
    struct reader *reader = reader_at(data, tick);
    if (!too_deep(reader)) {
        uint32_t node = reader_context_node(reader, context);
        if (reader->tasking.is_unknown)
            task_events_begin(reader, reader->location->tree.nodes.items[node].region);
        reader_share_gap(reader, reader->location->tree.nodes.items[node].parent);
        reader_enter(reader, node);
        array_last(&reader->stack)->context = context;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context_leave(EVENT, OTF2_CallingContextRef context)
{
    struct reader *reader = reader_at(data, tick);
    bool is_innermost = reader->stack.count && array_last(&reader->stack)->context == context;
    uint32_t node = is_innermost ? array_last(&reader->stack)->node : reader_context_node(reader, context);
    leave_region(reader, reader->location->tree.nodes.items[node].region, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_begin(EVENT, OTF2_StringRef path, G_GNUC_UNUSED uint32_t argument_count,
                                          G_GNUC_UNUSED const OTF2_StringRef *arguments)
{
    struct reader *reader = reader_at(data, tick);
    uint32_t string = id_map_get(&reader->definitions->raw.strings.by_id, path);
    if (string != NONE && !reader->stack.count) {
        reader->root = reader_child(reader, OUTSIDE, PROGRAM_REGION + string, NONE);
        reader_enter(reader, reader->root);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_program_end(EVENT, int64_t status)
{
    struct reader *reader = reader_at(data, tick);
    reader->location->ending.exited = status != OTF2_UNDEFINED_INT64;
    reader->location->ending.exit_status = status;
    while (reader->root != OUTSIDE && reader->stack.count) {
        reader->damage->counts[DAMAGE_LEFT_OPEN] += reader->stack.count > 1;
        reader_share_gap(reader, array_last(&reader->stack)->node);
        reader_leave(reader);
    }
    reader->root = OUTSIDE;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_buffer_flush(EVENT, OTF2_TimeStamp end)
{
    struct reader *reader = reader_at(data, tick);
    reader->flush_begin = reader->now;
    reader->flush_end = definitions_time(reader->definitions, end);
    return OTF2_CALLBACK_SUCCESS;
}

void region_events_register(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(callbacks, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(callbacks, on_context_leave);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);
    OTF2_EvtReaderCallbacks_SetProgramEndCallback(callbacks, on_program_end);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_buffer_flush);
}
