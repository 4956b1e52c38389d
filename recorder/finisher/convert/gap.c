#include "recorder/finisher/convert/gap.h"

#include "recorder/format/io.h"

#include <string.h>

/* The values of tracerec::edge. */
enum { EDGE_FIRST = 1, EDGE_LAST = 2 };

/* The finisher follows a gap's tree by recursion. No recorded thread gets so deep. */
enum { PATH_DEPTH_MAX = 16384 };

#define ADAPTERS_TELL(thread, hook, ...)                            \
    for (size_t row_ = 0; adapters[row_]; row_++)                   \
        if ((thread)->adapter_states[row_] && adapters[row_]->hook) \
    adapters[row_]->hook((thread)->adapter_states[row_], (thread), ##__VA_ARGS__)

static struct definitions *thread_definitions(const struct thread *thread)
{
    return thread->converter->conversion->definitions;
}

static void parameter_write(struct thread *thread, enum parameter parameter, uint64_t value)
{
    struct location *location = &thread->location;
    OTF2_EvtWriter_ParameterUnsignedInt(location->writer, location->attributes, location->time, parameter, value);
}

/* ---- Reading ---- */

static bool path_read(GArray *paths, const struct journal_gap_path *record, uint64_t tick)
{
    struct gap_path path = {.type = record->head.detail, .parent = record->parent, .ticks = record->ticks};
    if (path.type > JOURNAL_PATH_BURST || (path.type == JOURNAL_PATH_ROOT) != (paths->len == 0) ||
        path.parent >= MAX(paths->len, 1))
        return false;
    if (path.type == JOURNAL_PATH_BURST) {
        path.before = record->before;
        path.after = record->after;
        /* The edge wraps around to 0. */
        if (path.before + 1 > paths->len || path.after + 1 > paths->len)
            return false;
    } else {
        path.visits = record->visits;
    }
    if (path.type == JOURNAL_PATH_CALL || path.type == JOURNAL_PATH_SCOPE) {
        size_t size = record_size(&record->head) - sizeof *record;
        if (size < sizeof *record->key || size != record_size(&record->key->head))
            return false;
        path.key = g_memdup2(record->key, size);
        path.key->time = tick;
    }
    g_array_append_val(paths, path);
    return true;
}

static bool sum_read(GArray *paths, const struct journal_head *head)
{
    struct journal_gap_sum sum = {0};
    memcpy(&sum, head, MIN(record_size(head), sizeof sum));
    if (sum.path >= paths->len)
        return false;
    struct gap_path *path = &g_array_index(paths, struct gap_path, sum.path);
    path->sums = path->sums ? path->sums : g_array_new(FALSE, FALSE, sizeof sum);
    g_array_append_val(path->sums, sum);
    return true;
}

static bool gap_read(struct gap *gap, struct record_stream *stream)
{
    GArray *paths = g_array_new(FALSE, FALSE, sizeof(struct gap_path));
    bool is_sound = true;
    for (const struct journal_head *head; is_sound && (head = record_peek(stream)); record_take(stream, head)) {
        if (head->kind == JOURNAL_GAP_PATH)
            is_sound = path_read(paths, (const struct journal_gap_path *)head, gap->tick);
        else if (head->kind == JOURNAL_GAP_SUM)
            is_sound = sum_read(paths, head);
        else
            break;
    }
    gap->path_count = paths->len;
    gap->paths = (struct gap_path *)g_array_free(paths, FALSE);
    for (uint32_t number = gap->path_count; number-- > 1;) {
        struct gap_path *path = &gap->paths[number];
        path->next_sibling = gap->paths[path->parent].first_child;
        gap->paths[path->parent].first_child = number;
        gap->first_burst = path->before == JOURNAL_PATH_EDGE ? number : gap->first_burst;
        gap->last_burst = path->after == JOURNAL_PATH_EDGE ? number : gap->last_burst;
    }
    return is_sound && gap->first_burst && gap->last_burst;
}

/* ---- Placing the paths ---- */

const struct context *burst_place(const struct thread *thread, const struct context *scope,
                                  const struct context *before, const struct context *after)
{
    bool by_region = thread->location.enter_leave;
    uint32_t depth = contexts_shared_depth(before, after, by_region);
    /* A function has a context for each line from which it calls. */
    if (MIN(context_depth(before), context_depth(after)) > depth &&
        context_ancestor(before, depth + 1)->region == context_ancestor(after, depth + 1)->region)
        depth++;
    const struct context *shared = context_ancestor(before, depth);
    return contexts_shared_depth(shared, scope, true) == context_depth(scope) ? shared : scope;
}

static const struct context *neighbour_frames(const struct gap *gap, uint32_t number, const struct context *scope)
{
    const struct context *context = number == JOURNAL_PATH_NONE ? scope : gap->paths[number].context;
    return context && context != scope ? context->parent : scope;
}

/* `frames` are where the thread was after its last call or scope before the gap. */
static void path_place_burst(const struct thread *thread, struct gap_path *burst, const struct context *frames)
{
    const struct gap *gap = thread->gap;
    const struct context *scope = gap->paths[burst->parent].context;
    const struct context *before =
        burst->before == JOURNAL_PATH_EDGE ? frames : neighbour_frames(gap, burst->before, scope);
    const struct context *after =
        burst->after == JOURNAL_PATH_EDGE ? before : neighbour_frames(gap, burst->after, scope);
    burst->context = burst_place(thread, scope, before, after);
}

static void path_enter(struct thread *thread, struct gap_path *path)
{
    if (path->type == JOURNAL_PATH_CALL) {
        const struct site *site = converter_site(thread->converter, path->key->site);
        if (site)
            thread_push(thread, thread_place(thread, site), false);
        else
            record_stream_reject(&thread->stream);
    } else if (path->type == JOURNAL_PATH_SCOPE) {
        size_t row = adapter_find(path->key->head.kind);
        if (adapters[row] && thread->adapter_states[row] && adapters[row]->gap_enter)
            adapters[row]->gap_enter(thread->adapter_states[row], thread, path);
        else
            thread_hand_over(thread, &path->key->head);
    }
}

/* The thread goes through the tree as if the paths were entered and left, with nothing written. */
static void path_place(struct thread *thread, struct gap_path *path, const struct context *frames, uint32_t level)
{
    struct gap *gap = thread->gap;
    uint32_t depth = thread->depth;
    path_enter(thread, path);
    path->call = thread->depth > 0 ? *thread_call(thread) : (struct call){0};
    path->context = thread->depth > 0 ? path->call.context : thread->routine;
    if (path->type == JOURNAL_PATH_SCOPE && thread->depth <= depth)
        path->visits = 0;
    else if (path->type == JOURNAL_PATH_FLUSH)
        path->kind = "overhead";
    else if (path->type == JOURNAL_PATH_BURST)
        path_place_burst(thread, path, frames);
    if (level == PATH_DEPTH_MAX) {
        path->first_child = 0;
        record_stream_reject(&thread->stream);
    }
    for (uint32_t child = path->first_child; child; child = gap->paths[child].next_sibling)
        path_place(thread, &gap->paths[child], frames, level + 1);
    while (thread->depth > depth)
        thread_leave(thread);
}

void gap_place_paths(struct thread *thread)
{
    struct location before = thread->location;
    thread->location.is_muted = true;
    path_place(thread, thread->gap->paths, thread->gap->frames, 0);
    thread->location = before;
}

static void gap_begin(struct thread *thread, struct journal_gap record)
{
    struct location *location = &thread->location;
    while (thread->nesting > 0)
        thread_abandon(thread, thread->depth - 1);
    struct gap *gap = thread->gap = g_new(struct gap, 1);
    *gap = (struct gap){.tick = record.time, .end_tick = MAX(record.time, record.end_time)};
    location_advance(location, converter_time(thread->converter, gap->tick));
    thread->converter->rank->has_gaps = true;
    thread->converter->rank->losses[LOSS_UNFOLDED] += record.lost;
    parameter_write(thread, PARAMETER_GAP_BEGIN,
                    MAX(converter_time(thread->converter, gap->end_tick), location->time) - location->time);
    gap->frames = location->frames;
    ADAPTERS_TELL(thread, gap_begin);
    thread_abandon(thread, 0);
    location_enter_frames(location, location->time, thread->routine);
    if (!gap_read(gap, &thread->stream)) {
        record_stream_reject(&thread->stream);
        return;
    }
    gap_place_paths(thread);
}

/* ---- Writing ---- */

/* Without calling contexts, the places from which functions call do not tell call paths apart. */
static const struct context *context_without_lines(const struct context *context, struct definitions *definitions)
{
    return context ? context_define(definitions, context_without_lines(context->parent, definitions), context->region,
                                    OTF2_UNDEFINED_SOURCE_CODE_LOCATION)
                   : NULL;
}

const struct context *gap_context(const struct thread *thread, const struct context *context)
{
    return thread->location.enter_leave ? context_without_lines(context, thread_definitions(thread)) : context;
}

/* So that thread_place works as within the path. */
static void thread_stand_in(struct thread *thread, const struct gap_path *path)
{
    if (path->call.context)
        *thread_push(thread, NULL, path->call.is_scope) = path->call;
}

static void thread_stand_outside(struct thread *thread)
{
    thread->depth = thread->nesting = 0;
}

void gap_write_sum(struct thread *thread, const char *metric, uint64_t amount)
{
    if (amount == 0)
        return;
    OTF2_AttributeList_AddStringRef(thread->location.attributes, ATTRIBUTE_METRIC,
                                    string_define(thread_definitions(thread), metric));
    parameter_write(thread, PARAMETER_GAP_SUM, amount);
}

static void neighbour_describe(struct thread *thread, enum attribute attribute, uint32_t number)
{
    const struct gap *gap = thread->gap;
    const struct context *context = attribute == ATTRIBUTE_AFTER ? gap->next_call : NULL;
    if (number != JOURNAL_PATH_EDGE)
        context = number == JOURNAL_PATH_NONE ? NULL : gap->paths[number].context;
    if (context)
        OTF2_AttributeList_AddCallingContextRef(thread->location.attributes, attribute, context->id);
}

void gap_write_file(struct thread *thread, const struct gap_path *path, uint8_t operation, const uint64_t *amounts)
{
    struct location *location = &thread->location;
    OTF2_AttributeList_AddUint8(location->attributes, ATTRIBUTE_OPERATION, operation);
    OTF2_AttributeList_AddUint64(location->attributes, ATTRIBUTE_POLLS, amounts[JOURNAL_IO_SUM_CALLS]);
    OTF2_EvtWriter_ParameterUnsignedInt(location->writer, location->attributes, location->time, PARAMETER_GAP_FILE,
                                        amounts[JOURNAL_IO_SUM_BYTES]);
    uint64_t tick = thread->gap->tick;
    uint64_t length = converter_time(thread->converter, tick + MIN(amounts[JOURNAL_IO_SUM_TICKS], path->ticks)) -
                      converter_time(thread->converter, tick);
    location_advance(location, MIN(location->time + length, path->until));
}

static void stay_write(struct thread *thread, struct gap_path *path)
{
    struct location *location = &thread->location;
    struct definitions *definitions = thread_definitions(thread);
    const struct context *context = gap_context(thread, path->context);
    uint8_t edge =
        (path->before == JOURNAL_PATH_EDGE ? EDGE_FIRST : 0) | (path->after == JOURNAL_PATH_EDGE ? EDGE_LAST : 0);
    if (context)
        OTF2_AttributeList_AddCallingContextRef(location->attributes, ATTRIBUTE_CONTEXT, context->id);
    if (path->visits)
        OTF2_AttributeList_AddUint64(location->attributes, ATTRIBUTE_VISITS, path->visits);
    if (path->kind)
        OTF2_AttributeList_AddStringRef(location->attributes, ATTRIBUTE_METRIC, string_define(definitions, path->kind));
    if (edge)
        OTF2_AttributeList_AddUint8(location->attributes, ATTRIBUTE_EDGE, edge);
    if (thread->gap->has_samples && path->type == JOURNAL_PATH_BURST) {
        neighbour_describe(thread, ATTRIBUTE_BEFORE, path->before);
        neighbour_describe(thread, ATTRIBUTE_AFTER, path->after);
    }
    parameter_write(thread, PARAMETER_GAP_TIME, path->until - path->from);

    thread_stand_in(thread, path);
    for (guint i = 0; path->sums && i < path->sums->len; i++) {
        const struct journal_gap_sum *sum = &g_array_index(path->sums, struct journal_gap_sum, i);
        size_t row = adapter_find(sum->head.detail);
        if (adapters[row] && thread->adapter_states[row] && adapters[row]->gap_sum)
            adapters[row]->gap_sum(thread->adapter_states[row], thread, path, sum);
    }
    ADAPTERS_TELL(thread, gap_stay, path);
    thread_stand_outside(thread);
    location_write_memory(location, path->until);
    location_advance(location, path->until);
}

/* The stays lie end to end, each path's before those beneath it. Returns the tick at which the last one ends. */
static uint64_t stays_write(struct thread *thread, struct gap_path *path, uint64_t tick)
{
    const struct gap *gap = thread->gap;
    tick += MIN(path->ticks, gap->end_tick - tick);
    path->from = thread->location.time;
    path->until = MAX(path->from, converter_time(thread->converter, tick));
    stay_write(thread, path);
    for (uint32_t child = path->first_child; child; child = gap->paths[child].next_sibling)
        tick = stays_write(thread, &gap->paths[child], tick);
    return tick;
}

/* A reader of calling contexts finds by itself which frames the last burst shares with the next call. */
static void last_burst_look_ahead(struct thread *thread)
{
    struct record_stream stream = thread->stream;
    const struct journal_head *head;
    while ((head = record_next(&stream)) && head->kind != JOURNAL_GAP_END)
        continue;
    while ((head = record_next(&stream)) && (head->kind == JOURNAL_FLUSH || !record_tick(head)))
        continue;
    const struct site *site = head && head->kind == JOURNAL_ENTER
                                  ? converter_site(thread->converter, ((const struct journal_moment *)head)->site)
                                  : NULL;
    if (!site)
        return;
    struct gap_path *burst = &thread->gap->paths[thread->gap->last_burst];
    thread_stand_in(thread, burst);
    thread->gap->next_call = thread_place(thread, site);
    if (thread->location.enter_leave)
        burst->context = burst_place(thread, thread->gap->paths[burst->parent].context, burst->context,
                                     thread->gap->next_call->parent);
    thread_stand_outside(thread);
}

static void gap_resume(struct thread *thread, const struct journal_moment *record)
{
    struct gap *gap = thread->gap;
    gap->event_tag = record->site;
    thread_abandon(thread, 0);
    last_burst_look_ahead(thread);
    ADAPTERS_TELL(thread, gap_survey);
    stays_write(thread, gap->paths, gap->tick);
    location_advance(&thread->location, converter_time(thread->converter, gap->end_tick));
    parameter_write(thread, PARAMETER_GAP_RESUME, 0);
    gap->is_resuming = true;
}

static void gap_end(struct thread *thread)
{
    struct gap *gap = thread->gap;
    struct location *location = &thread->location;
    if (gap->is_resuming) {
        const struct context *frames = gap->paths[gap->last_burst].context;
        const struct context *scope = thread->depth > 0 ? thread_call(thread)->context : thread->routine;
        location->frames = burst_place(thread, scope, frames, frames);
        location_enter_frames(location, location->time, location->frames);
    }
    ADAPTERS_TELL(thread, gap_end);
    parameter_write(thread, PARAMETER_GAP_END, 0);
    for (struct gap_path *path = gap->paths; path < gap->paths + gap->path_count; path++) {
        g_free(path->key);
        if (path->sums)
            g_array_unref(path->sums);
    }
    g_free(gap->paths);
    g_clear_pointer(&thread->gap, g_free);
}

void thread_take_gap(struct thread *thread, const struct journal_head *head)
{
    const struct gap *gap = thread->gap;
    if (head->kind == JOURNAL_GAP_BEGIN && !gap)
        gap_begin(thread, *(const struct journal_gap *)head);
    else if (head->kind == JOURNAL_GAP_RESUME && gap && !gap->is_resuming)
        gap_resume(thread, (const struct journal_moment *)head);
    else if (head->kind == JOURNAL_GAP_END && gap && gap->is_resuming)
        gap_end(thread);
    else
        record_stream_reject(&thread->stream);
}

void thread_cut_gap(struct thread *thread)
{
    if (!thread->gap)
        return;
    thread->stream.damaged = true;
    gap_end(thread);
}
