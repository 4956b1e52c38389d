/* Converts the calls of functions that were built with -finstrument-functions. */
#include "recorder/finisher/convert/thread.h"
#include "recorder/format/functions.h"

/* An instrumented call that the journal has not left yet. Its scope may have ended with one around it. */
struct function_call {
    const struct context *frames; /* from the stack's root, down to the function or its host */
    uint32_t nesting;             /* as in a site */
    uint32_t outer_depth;
    uint32_t depth; /* of the thread, within it; 0 if it has no scope */
    uint64_t serial;
    bool is_whole; /* as in a site */
};

enum { ENTRY_SLOTS = 1024 };

/* How a recent call was entered, which takes the definitions' lock to work out. */
struct entry {
    uint32_t site;
    uint32_t function;
    const struct context *outer_frames;
    bool is_relative;

    OTF2_RegionRef region;
    const struct context *host;
    const struct context *frames;
};

struct functions_thread {
    GArray *calls;
    bool has_gaps;
    struct entry entries[ENTRY_SLOTS];
};

static const uint16_t function_sizes[] = {
    [JOURNAL_FUNCTION_ENTER] = sizeof(struct journal_function_enter),
    [JOURNAL_FUNCTION_LEAVE] = sizeof(struct journal_moment),
    [JOURNAL_FUNCTION_THROTTLED] = sizeof(struct journal_moment),
    [JOURNAL_FUNCTION_TOO_DEEP] = sizeof(struct journal_moment),
};

static struct function_call *calls_top(const GArray *calls)
{
    return calls->len > 0 ? &g_array_index(calls, struct function_call, calls->len - 1) : NULL;
}

/* A scope cannot outlast the function that it lies in. */
static void call_leave(const struct function_call *call, struct thread *thread)
{
    while (thread_is_within(thread, call->depth, call->serial)) {
        if (thread_call(thread)->is_scope)
            thread_leave(thread);
        else
            thread_abandon(thread, thread->depth - 1);
    }
}

static void calls_leave_to(GArray *calls, struct thread *thread, uint32_t count)
{
    for (; calls->len > count; g_array_set_size(calls, calls->len - 1))
        call_leave(calls_top(calls), thread);
}

/* Clang instruments the bodies that it outlines from OpenMP constructs. They have no frame, and are no calls. */
static bool function_is_outlined(const struct thread *thread, uint32_t number)
{
    return !converter_site(thread->converter, number)->context->parent;
}

/* The outermost frame at a function's address is the function itself. NULL for a site that does not exist. */
static const struct context *function_find(const struct thread *thread, uint32_t number)
{
    const struct site *site = converter_site(thread->converter, number);
    return site ? context_root(site->context) : NULL;
}

static const struct context *frames_append(const struct context *outer, const struct context *frames,
                                           struct definitions *definitions)
{
    return frames ? context_define(definitions, frames_append(outer, frames->parent, definitions), frames->region,
                                   frames->position)
                  : outer;
}

/* A relative site starts with the function in whose frame the outer call lies, unless that is an outlined body. */
static const struct context *frames_complete(const struct site *site, const struct context *outer_frames,
                                             struct definitions *definitions)
{
    OTF2_RegionRef first = context_root(site->context)->region;
    while (outer_frames && outer_frames->region != first)
        outer_frames = outer_frames->parent;
    return frames_append(outer_frames ? outer_frames->parent : NULL, site->context->parent, definitions);
}

/* Without debug information an inlined function has no frame, and lies beneath that of its host. */
static void entry_resolve(struct entry *entry, const struct thread *thread, const struct site *site)
{
    struct definitions *definitions = thread->converter->conversion->definitions;
    const struct context *frames =
        entry->is_relative ? frames_complete(site, entry->outer_frames, definitions) : site->context->parent;
    OTF2_RegionRef function = function_find(thread, entry->function)->region;
    bool is_new = contexts_shared_depth(frames, entry->outer_frames, true) < context_depth(frames);
    bool is_frame = is_new && (site->caller.file || frames->region == function);
    entry->region = is_frame ? frames->region : function;
    entry->host = is_frame ? frames->parent : frames;
    entry->frames = frames;
    region_mark_instrumented(definitions, entry->region);
}

/* A parallel region or a task starts its paths anew. */
static bool call_continues_path(const struct function_call *call, const struct thread *thread)
{
    return call && (thread->depth == 0 || thread_call(thread)->frames);
}

static void function_enter(struct functions_thread *state, struct thread *thread,
                           const struct journal_function_enter *record)
{
    const struct site *site = converter_site(thread->converter, record->site);
    /* A gap has no leaves, and lacks the calls whose scopes have ended early. */
    if (thread->gap || (state->has_gaps && record->depth > state->calls->len))
        g_array_set_size(state->calls, MIN(record->depth, FUNCTION_DEPTH_MAX));
    if (!site || !function_find(thread, record->function) || record->depth != state->calls->len ||
        record->depth >= FUNCTION_DEPTH_MAX) {
        record_stream_reject(&thread->stream);
        return;
    }
    const struct function_call *outer = calls_top(state->calls);
    bool is_relative = outer && record->head.detail == JOURNAL_FUNCTION_RELATIVE;
    struct function_call call = {.nesting = is_relative ? outer->nesting : site->nesting,
                                 .outer_depth = is_relative ? outer->outer_depth : site->outer_depth,
                                 .is_whole = is_relative ? outer->is_whole : site->is_whole};
    while (thread->nesting > call.nesting)
        thread_abandon(thread, thread->depth - 1);

    const struct context *outer_frames = call_continues_path(outer, thread) ? outer->frames : NULL;
    struct entry *entry = &state->entries[(record->site * 31 + (outer_frames ? outer_frames->id : 0)) % ENTRY_SLOTS];
    if (entry->site != record->site || entry->function != record->function || entry->outer_frames != outer_frames ||
        entry->is_relative != is_relative) {
        *entry = (struct entry){.site = record->site,
                                .function = record->function,
                                .outer_frames = outer_frames,
                                .is_relative = is_relative};
        entry_resolve(entry, thread, site);
    }
    call.frames = entry->frames;
    /* A POSIX thread has entered its start routine already. */
    bool is_routine = thread->depth == 0 && !entry->host && thread->routine && thread->routine->region == entry->region;
    if (!is_routine && !function_is_outlined(thread, record->function)) {
        thread_enter_region(thread, converter_time(thread->converter, record->time), entry->region, entry->host,
                            entry->frames, call.outer_depth);
        call.depth = thread->depth;
        call.serial = thread_call(thread)->serial;
    }
    g_array_append_val(state->calls, call);
}

/*
 * A path that was truncated, or that an outlined body has begun anew, is no evidence. Whole paths that share nothing
 * are on different stacks.
 */
static bool site_lies_outside(const struct site *site, const struct function_call *call)
{
    uint32_t shared = contexts_shared_depth(site->context, call->frames, true);
    if (shared == 0)
        return site->context && site->is_whole && call->is_whole;
    return !site->is_sample && shared < context_depth(call->frames);
}

static void functions_site_reach(void *data, struct thread *thread, const struct site *site, uint64_t tick)
{
    const GArray *calls = ((const struct functions_thread *)data)->calls;
    for (guint i = calls->len; i-- > 0;) {
        const struct function_call *call = &g_array_index(calls, struct function_call, i);
        if (!thread_is_within(thread, call->depth, call->serial))
            continue;
        if (call->depth != thread->depth || !site_lies_outside(site, call))
            return;
        location_advance(&thread->location, converter_time(thread->converter, tick));
        thread_leave(thread);
    }
}

static void functions_thread_take(void *data, struct thread *thread, const struct journal_head *head)
{
    struct functions_thread *state = data;
    const struct journal_moment *moment = (const struct journal_moment *)head;
    if (head->kind == JOURNAL_FUNCTION_ENTER) {
        function_enter(state, thread, (const struct journal_function_enter *)head);
    } else if (head->kind == JOURNAL_FUNCTION_LEAVE) {
        location_advance(&thread->location, converter_time(thread->converter, moment->time));
        calls_leave_to(state->calls, thread, moment->site);
    } else if (head->kind == JOURNAL_FUNCTION_TOO_DEEP) {
        g_autofree char *text =
            g_strdup_printf("instrumented calls that were nested more than %d deep have no visits; exclude the "
                            "recursive function with --filter",
                            FUNCTION_DEPTH_MAX);
        thread_write_warning(thread, text);
    } else if (function_find(thread, moment->site) && !function_is_outlined(thread, moment->site)) {
        struct definitions *definitions = thread->converter->conversion->definitions;
        const char *name = region_name(definitions, function_find(thread, moment->site)->region);
        OTF2_EvtWriter_ParameterString(thread->location.writer, NULL, thread->location.time, PARAMETER_THROTTLED,
                                       string_define(definitions, name));
    }
}

static void *functions_thread_open(G_GNUC_UNUSED void *process, G_GNUC_UNUSED struct thread *thread)
{
    struct functions_thread *state = g_new0(struct functions_thread, 1);
    state->calls = g_array_new(FALSE, TRUE, sizeof(struct function_call));
    return state;
}

static void functions_forget(void *data, G_GNUC_UNUSED struct thread *thread)
{
    struct functions_thread *state = data;
    g_array_set_size(state->calls, 0);
    state->has_gaps = true;
}

/* exit and pthread_exit leave every function, and that is no mishap. */
static void functions_thread_end(void *data, struct thread *thread)
{
    struct functions_thread *state = data;
    const struct process *process = thread->converter->rank->process;
    if (state->calls->len == 0 || !process->exit)
        return;
    if (thread->index == 0 && thread->nesting == 0)
        location_advance(&thread->location, converter_time(thread->converter, process->exit->time));
    calls_leave_to(state->calls, thread, 0);
}

static void functions_thread_close(void *data, G_GNUC_UNUSED struct thread *thread)
{
    struct functions_thread *state = data;
    g_array_unref(state->calls);
    g_free(state);
}

const struct adapter functions_adapter = {.first_kind = JOURNAL_FUNCTION_ENTER,
                                          .last_timed_kind = JOURNAL_FUNCTION_TOO_DEEP,
                                          .last_kind = JOURNAL_FUNCTION_TOO_DEEP,
                                          .sizes = function_sizes,

                                          .thread_open = functions_thread_open,
                                          .thread_take = functions_thread_take,
                                          .gap_begin = functions_forget,
                                          .gap_survey = functions_forget,
                                          .site_reach = functions_site_reach,
                                          .thread_end = functions_thread_end,
                                          .thread_close = functions_thread_close};
