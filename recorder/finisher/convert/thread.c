#include "recorder/finisher/convert/thread.h"

#include "recorder/finisher/convert/gap.h"

static bool record_is_result(const struct journal_head *head)
{
    return head->kind >= JOURNAL_FIRST_RESULT && head->kind <= JOURNAL_LAST_RESULT;
}

/* Reads ahead to the end of the call that the thread has just entered. */
static enum call_ending thread_look_ahead(const struct thread *thread, const struct journal_head **first_result)
{
    struct record_stream stream = thread->stream;
    uint32_t depth = thread->nesting;
    *first_result = NULL;
    for (const struct journal_head *head; (head = record_next(&stream));) {
        if (head->kind == JOURNAL_ENTER) {
            const struct site *site = converter_site(thread->converter, ((const struct journal_moment *)head)->site);
            if (!site)
                break;
            uint32_t nesting = site->may_be_nested ? depth : site->nesting;
            if (nesting < thread->nesting)
                return CALL_FAILS;
            depth = MIN(depth, nesting) + 1;
        } else if (head->kind == JOURNAL_GAP_BEGIN) {
            return CALL_FAILS;
        } else if (head->kind == JOURNAL_RETURN && depth-- == thread->nesting) {
            const struct journal_head *next = record_next(&stream);
            if (next && next->kind == JOURNAL_FLUSH)
                next = record_next(&stream);
            *first_result = next && record_is_result(next) ? next : NULL;
            return head->detail == JOURNAL_RETURN_FAILED ? CALL_FAILS : CALL_RETURNS;
        }
    }
    return CALL_IS_CUT_OFF;
}

inline void thread_leave(struct thread *thread)
{
    struct call *call = thread_call(thread);
    if (call->owner)
        call->owner->call_leave(call->owner_state, thread);
    thread->nesting -= !call->is_scope;
    location_leave(&thread->location, call->context);
    thread->depth--;
    thread->location.region = thread->depth > 0 && thread_call(thread)->is_region ? thread_call(thread)->context : NULL;
}

void thread_abandon(struct thread *thread, uint32_t depth)
{
    while (thread->depth > depth) {
        if (!thread_call(thread)->is_region && !(thread->gap && thread_call(thread)->is_scope))
            OTF2_AttributeList_AddUint8(thread->location.attributes, ATTRIBUTE_UNFINISHED, 1);
        thread_leave(thread);
    }
}

/* The context of a region as it calls from the line at which the frame that it stands for does. */
static const struct context *region_at_line(const struct call *region, const struct context *frames,
                                            struct definitions *definitions)
{
    uint32_t depth = context_depth(region->frames);
    if (depth == 0 || contexts_shared_depth(frames, region->frames, true) < depth)
        return region->context;
    return context_define(definitions, region->context->parent, region->context->region,
                          context_ancestor(frames, depth)->position);
}

static const struct context *frames_nest(const struct context *frames, uint32_t repeated, const struct context *outer,
                                         struct definitions *definitions)
{
    if (context_depth(frames) <= repeated)
        return outer;
    return context_define(definitions, frames_nest(frames->parent, repeated, outer, definitions), frames->region,
                          frames->position);
}

/*
 * How many of the frames the scope around them stands for. A stack that was too deep shares no root with it. If that is
 * an open region, the innermost frame of its function is taken for its own, or each depth of a recursion would repeat
 * all frames beneath itself.
 */
static uint32_t frames_count_repeated(const struct context *frames, const struct call *outer,
                                      struct definitions *definitions)
{
    if (outer->is_region && context_is_truncation(context_root(frames), definitions))
        for (const struct context *frame = frames; frame; frame = frame->parent)
            if (frame->region == outer->frames->region)
                return frame->depth;
    return contexts_shared_depth(frames, outer->frames, true);
}

const struct context *thread_place_frames(struct thread *thread, const struct context *frames, uint32_t outer_depth)
{
    struct definitions *definitions = thread->converter->conversion->definitions;
    if (thread->depth == 0) {
        /* A start routine that makes a tail call is missing from the stack. */
        bool lacks_routine = thread->routine && (!frames || context_root(frames)->region != thread->routine->region);
        return lacks_routine ? frames_nest(frames, outer_depth, thread->routine, definitions) : frames;
    }
    const struct call *outer = thread_call(thread);
    if (!frames)
        return outer->context;
    struct placement *known = &thread->placements[(frames->id * 31 + outer->context->id) % PLACEMENT_SLOTS];
    if (known->frames != frames || known->outer != outer->context || known->outer_frames != outer->frames) {
        uint32_t repeated = outer->frames ? frames_count_repeated(frames, outer, definitions) : outer_depth;
        const struct context *stock = outer->is_region ? region_at_line(outer, frames, definitions) : outer->context;
        *known = (struct placement){frames, outer->context, outer->frames,
                                    frames_nest(frames, repeated, stock, definitions)};
    }
    return known->context;
}

void thread_reach_site(struct thread *thread, const struct site *site, uint64_t tick)
{
    for (size_t row = 0; thread->location.region && adapters[row]; row++)
        if (thread->adapter_states[row] && adapters[row]->site_reach)
            adapters[row]->site_reach(thread->adapter_states[row], thread, site, tick);
}

const struct context *thread_place(struct thread *thread, const struct site *site)
{
    bool is_outermost = thread->depth == 0 && !thread->routine;
    return is_outermost ? site->context : thread_place_frames(thread, site->context, site->outer_depth);
}

inline struct call *thread_push(struct thread *thread, const struct context *context, bool is_scope)
{
    if (thread->depth++ == thread->calls->len)
        g_array_set_size(thread->calls, thread->depth);
    thread->nesting += !is_scope;
    struct call *call = thread_call(thread);
    *call = (struct call){.context = context, .is_scope = is_scope, .serial = ++thread->serial};
    return call;
}

void thread_enter_scope(struct thread *thread, uint64_t time, const struct context *context)
{
    thread_push(thread, context, true);
    location_enter(&thread->location, time, context);
    thread->location.region = NULL;
}

void thread_enter_region(struct thread *thread, uint64_t time, OTF2_RegionRef region, const struct context *host,
                         const struct context *frames, uint32_t outer_depth)
{
    const struct context *context =
        context_define(thread->converter->conversion->definitions, thread_place_frames(thread, host, outer_depth),
                       region, OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
    thread_enter_scope(thread, time, context);
    thread_call(thread)->is_region = true;
    thread_call(thread)->frames = frames;
    thread->location.region = context;
}

static bool adapter_has_gap_kind(const struct adapter *adapter, uint8_t kind)
{
    return kind >= adapter->first_gap_kind && kind <= adapter->last_gap_kind && kind > 0;
}

inline size_t adapter_find(uint8_t kind)
{
    size_t row = 0;
    while (adapters[row] && (kind < adapters[row]->first_kind || kind > adapters[row]->last_kind) &&
           !adapter_has_gap_kind(adapters[row], kind))
        row++;
    return row;
}

inline void thread_hand_over(struct thread *thread, const struct journal_head *head)
{
    size_t row = adapter_find(head->kind);
    const struct adapter *adapter = adapters[row];
    if (!adapter || !thread->adapter_states[row])
        return;
    if (record_size(head) < adapter->sizes[head->kind])
        record_stream_reject(&thread->stream);
    else
        adapter->thread_take(thread->adapter_states[row], thread, head);
}

static void thread_enter(struct thread *thread, const struct journal_moment *enter)
{
    const struct site *site = converter_site(thread->converter, enter->site);
    if (!site) {
        record_stream_reject(&thread->stream);
        return;
    }
    if (enter == thread->polls.stray_enter)
        return;
    /* Some calls never return: an error handler throws or jumps out. */
    while (!site->may_be_nested && thread->nesting > site->nesting)
        thread_abandon(thread, thread->depth - 1);
    thread_reach_site(thread, site, enter->time);

    struct call *call = thread_push(thread, thread_place(thread, site), false);
    call->ending = thread_look_ahead(thread, &call->first_result);
    uint64_t time = enter->time;
    call->is_stuck = call->ending == CALL_IS_CUT_OFF;
    if (call->first_result && call->first_result->kind == JOURNAL_POLLS) {
        const struct journal_polls *polls = (const struct journal_polls *)call->first_result;
        time = poll_layout_place(&thread->polls, enter, polls);
        call->poll_end = time + polls->duration;
        const struct process *process = thread->converter->rank->process;
        call->is_stuck = !process->exit && !process->stop && poll_is_last(thread->stream, &thread->polls, polls);
    }
    location_enter(&thread->location, converter_time(thread->converter, time), call->context);
    thread->location.region = NULL;
}

static void thread_write_flush(struct thread *thread, const struct journal_flush *flush)
{
    struct location *location = &thread->location;
    location_advance(location, converter_time(thread->converter, flush->time));
    uint64_t end = MAX(location->time, converter_time(thread->converter, flush->end_time));
    OTF2_EvtWriter_BufferFlush(location->writer, NULL, location->time, end);
    location->time = end;
}

void thread_write_warning(struct thread *thread, const char *text)
{
    OTF2_EvtWriter_ParameterString(thread->location.writer, NULL, thread->location.time, PARAMETER_WARNING,
                                   string_define(thread->converter->conversion->definitions, text));
}

/* Any other flush comes after the computation that follows the call, and must not be taken ahead of its samples. */
static bool flush_is_amid_results(struct record_stream stream)
{
    record_next(&stream);
    const struct journal_head *next = record_next(&stream);
    return next && record_is_result(next);
}

static void thread_return(struct thread *thread, const struct journal_moment *record)
{
    if (thread->nesting == 0)
        return;
    if (thread_call(thread)->is_scope)
        location_advance(&thread->location, converter_time(thread->converter, record->time));
    while (thread_call(thread)->is_scope)
        thread_abandon(thread, thread->depth - 1);
    uint64_t poll_end = thread_call(thread)->poll_end;
    location_advance(&thread->location, converter_time(thread->converter, poll_end ? poll_end : record->time));

    /* The buffer may have moved amid the results. That was after the return, so it is written after the leave. */
    struct journal_flush flush = {0};
    for (const struct journal_head *head; (head = record_peek(&thread->stream)); record_take(&thread->stream, head)) {
        if (head->kind == JOURNAL_POLLS) {
            polls_describe((const struct journal_polls *)head, poll_end, &thread->converter->rank->process->clock,
                           &thread->location);
        } else if (record_is_result(head)) {
            thread_hand_over(thread, head);
        } else if (head->kind == JOURNAL_FLUSH && flush_is_amid_results(thread->stream)) {
            const struct journal_flush *next = (const struct journal_flush *)head;
            flush.time = flush.time ? flush.time : next->time;
            flush.end_time = next->end_time;
        } else {
            break;
        }
    }
    thread_leave(thread);
    if (flush.time)
        thread_write_flush(thread, &flush);
}

static bool adapter_record_is_timed(const struct journal_head *head)
{
    const struct adapter *adapter = adapters[adapter_find(head->kind)];
    return adapter && record_size(head) >= sizeof(struct journal_moment) &&
           head->kind <=
               (adapter_has_gap_kind(adapter, head->kind) ? adapter->last_timed_gap_kind : adapter->last_timed_kind);
}

inline uint64_t record_tick(const struct journal_head *head)
{
    bool is_of_adapter = head->kind > JOURNAL_LAST_RESULT || head->kind < JOURNAL_ENTER ||
                         (head->kind > JOURNAL_GAP_LAST && head->kind <= JOURNAL_GAP_LAST_OF_ADAPTERS);
    bool is_timed = is_of_adapter ? adapter_record_is_timed(head) : head->kind <= JOURNAL_GAP_RESUME;
    return is_timed ? ((const struct journal_moment *)head)->time : 0;
}

static void thread_interleave(struct thread *thread, const struct journal_head *next, uint64_t tick)
{
    if (tick && (tick >= thread->interleave_from || next->kind == JOURNAL_GAP_BEGIN) && !thread->gap)
        thread->interleave(thread->interleave_state, next, tick);
}

void thread_advance_to(struct thread *thread, const struct journal_head *head)
{
    if (thread->gap)
        return;
    if (thread->interleave)
        thread->interleave(thread->interleave_state, NULL, record_tick(head));
    location_advance(&thread->location, converter_time(thread->converter, record_tick(head)));
}

void thread_convert_until(struct thread *thread, uint64_t limit)
{
    for (const struct journal_head *head; (head = record_peek(&thread->stream));) {
        uint64_t tick = record_tick(head);
        if (tick > limit)
            return;
        if (thread->nesting == 0)
            record_stream_release(&thread->stream);
        if (thread->interleave)
            thread_interleave(thread, head, tick);
        record_take(&thread->stream, head);
        const void *record = head;
        if (head->kind == JOURNAL_ENTER)
            thread_enter(thread, record);
        else if (head->kind == JOURNAL_RETURN)
            thread_return(thread, record);
        else if (head->kind == JOURNAL_FLUSH)
            thread_write_flush(thread, record);
        else if (head->kind >= JOURNAL_GAP_BEGIN && head->kind <= JOURNAL_GAP_END)
            thread_take_gap(thread, head);
        else if (!record_is_result(head))
            thread_hand_over(thread, head);
        if (G_UNLIKELY(thread->watch))
            thread->watch(thread->watch_state);
    }
}
