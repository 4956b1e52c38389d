/* Makes a thread's annotations into regions that nest, with each other and with its other scopes. */
#include "recorder/finisher/adapters/annotations/state.h"
#include "recorder/finisher/filter/filter.h"

static void annotation_warn_about(struct annotated_thread *annotated, const struct journal_annotation *record,
                                  const char *fault)
{
    g_autofree char *name = annotation_name(record);
    annotation_warn(annotated, "the annotation \"%s\" %s", name, fault);
}

/* The one that is the thread's call or scope of that depth, or NULL. */
static struct annotation *annotation_at_depth(const struct annotated_thread *annotated, uint32_t depth)
{
    for (uint32_t index = annotated->open->len; index-- > 0;) {
        struct annotation *annotation = annotation_at(annotated->open, index);
        if (annotation->depth == depth && thread_is_within(annotated->thread, annotation->depth, annotation->serial))
            return annotation;
    }
    return NULL;
}

/* GCC's programs report no end for a `single`, so it is still there when the code after it ends a region. */
static bool scope_is_single(const struct thread *thread, uint32_t depth)
{
    const struct context *context = g_array_index(thread->calls, struct call, depth - 1).context;
    return region_role(thread->converter->conversion->definitions, context->region) == OTF2_REGION_ROLE_SINGLE;
}

/* Leaves it, unless something else is in the way. Annotations within it are left too, to be entered again. */
static bool annotation_try_leave(struct annotated_thread *annotated, const struct annotation *annotation)
{
    struct thread *thread = annotated->thread;
    for (uint32_t depth = thread->depth; depth > annotation->depth; depth--)
        if (!annotation_at_depth(annotated, depth) && !scope_is_single(thread, depth))
            return false;
    while (thread->depth > annotation->depth) {
        struct annotation *inner = annotation_at_depth(annotated, thread->depth);
        if (inner && inner->state == ANNOTATION_ENTERED) {
            inner->state = ANNOTATION_WAITING;
            inner->depth = 0;
        }
        thread_leave(thread);
    }
    thread_leave(thread);
    return true;
}

static bool annotation_try_enter(struct annotated_thread *annotated, struct annotation *annotation)
{
    struct thread *thread = annotated->thread;
    const struct context *frames = annotation->host.frames;
    const struct call *outer = thread->depth > 0 ? thread_call(thread) : NULL;
    if (outer && outer->is_region && context_depth(outer->frames) > context_depth(frames)) {
        if (region_role(annotated->process->definitions, outer->context->region) != OTF2_REGION_ROLE_CODE)
            return false;
        /* It outlasts the annotation around it, and will be entered again further out. */
        frames = outer->frames;
    }
    thread_enter_region(thread, thread->location.time, annotation->region, frames, frames,
                        annotation->host.outer_depth);
    annotation->state = ANNOTATION_ENTERED;
    annotation->depth = thread->depth;
    annotation->serial = thread_call(thread)->serial;
    return true;
}

static void annotations_notice_cuts(struct annotated_thread *annotated)
{
    for (uint32_t index = 0; index < annotated->open->len; index++) {
        struct annotation *annotation = annotation_at(annotated->open, index);
        if (annotation->state == ANNOTATION_ENTERED &&
            !thread_is_within(annotated->thread, annotation->depth, annotation->serial)) {
            annotation->state = ANNOTATION_CUT;
            annotation->depth = 0;
        }
    }
}

/* Leaves what is over and enters what waits, as far as that is possible now. */
static void annotations_settle(void *state)
{
    struct annotated_thread *annotated = state;
    GArray *open = annotated->open;
    bool is_settled = true;
    for (uint32_t index = open->len; index-- > 0;) {
        const struct annotation *annotation = annotation_at(open, index);
        if (annotation->state != ANNOTATION_OVER)
            continue;
        if (!thread_is_within(annotated->thread, annotation->depth, annotation->serial) ||
            annotation_try_leave(annotated, annotation))
            g_array_remove_index(open, index);
        else
            is_settled = false;
    }
    for (uint32_t index = 0; index < open->len; index++) {
        struct annotation *annotation = annotation_at(open, index);
        if (annotation->state == ANNOTATION_WAITING && !annotation_try_enter(annotated, annotation))
            is_settled = false;
    }
    annotated->thread->watch = is_settled ? NULL : annotations_settle;
    annotated->thread->watch_state = annotated;
}

static bool annotation_has_construct_within(const struct annotated_thread *annotated,
                                            const struct annotation *annotation)
{
    const struct thread *thread = annotated->thread;
    for (uint32_t depth = thread->depth; depth > annotation->depth; depth--)
        if (!g_array_index(thread->calls, struct call, depth - 1).is_region && !scope_is_single(thread, depth))
            return true;
    return false;
}

static void annotation_close(struct annotated_thread *annotated, uint32_t index)
{
    annotations_notice_cuts(annotated);
    struct annotation *annotation = annotation_at(annotated->open, index);
    for (uint32_t later = index + 1; later < annotated->open->len; later++) {
        struct annotation *inner = annotation_at(annotated->open, later);
        if (annotation_must_nest(annotation, inner)) {
            annotation_warn_about(annotated, inner->begin,
                                  "is still open at the end of one around it, and ends there; end the inner one first");
            inner->state = ANNOTATION_OVER;
        }
    }
    /* A value that is set lasts as long as it can, and the program has promised no more. */
    if (annotation->begin->head.kind == JOURNAL_ANNOTATION_BEGIN) {
        if (annotation->state == ANNOTATION_CUT)
            annotation_warn_about(annotated, annotation->begin,
                                  "outlasts the construct or task in which it began, and ends with that; "
                                  "begin and end it in the same one");
        else if (annotation->state == ANNOTATION_ENTERED && annotation_has_construct_within(annotated, annotation))
            annotation_warn_about(annotated, annotation->begin,
                                  "ends inside a construct or call that began within it, and lasts until that ends; "
                                  "begin and end it in the same one");
    }
    annotation->state = ANNOTATION_OVER;
    annotations_settle(annotated);
}

static bool annotation_is_excluded(const struct annotated_thread *annotated, const struct journal_annotation *begin)
{
    const struct filter *filter = annotated->thread->converter->conversion->options->filter;
    g_autofree char *name = filter ? annotation_name(begin) : NULL;
    return filter && filter_excludes_name(filter, name);
}

void annotation_begin(struct annotated_thread *annotated, const struct journal_annotation *begin)
{
    uint32_t number = annotated->begin_count++, end_site = end_site_find(annotated, begin, number), recorded = 0;
    uint32_t former = begin->head.kind == JOURNAL_ANNOTATION_SET && !annotated->thread->gap
                          ? annotations_find(annotated->open, begin)
                          : ANNOTATION_NONE;
    if (former != ANNOTATION_NONE)
        annotation_close(annotated, former);

    annotations_notice_cuts(annotated);
    for (uint32_t index = 0; index < annotated->open->len; index++)
        recorded += annotation_at(annotated->open, index)->state <= ANNOTATION_OVER;
    struct annotation *annotation = annotations_push(annotated->open, begin, number);
    if (recorded >= ANNOTATION_DEPTH_MAX) {
        annotation->state = ANNOTATION_IGNORED;
        annotation_warn(annotated,
                        "annotations nest more than %d deep, so the inner ones are left out; is an end missing?",
                        ANNOTATION_DEPTH_MAX);
        return;
    }
    if (annotation_is_excluded(annotated, begin)) {
        annotation->state = ANNOTATION_IGNORED;
        return;
    }
    annotation->region = annotation_define(annotated, begin);
    annotation->host = host_find(annotated->process, begin->site, end_site);
    annotations_settle(annotated);
}

void annotation_enter_path(struct annotated_thread *annotated, const struct journal_annotation *begin)
{
    if (annotation_is_excluded(annotated, begin))
        return;
    uint32_t end_site = end_site_find(annotated, begin, ANNOTATION_NONE);
    annotation_try_enter(annotated, &(struct annotation){.region = annotation_define(annotated, begin),
                                                         .host = host_find(annotated->process, begin->site, end_site)});
}

static bool range_end_elsewhere(struct annotated_process *process, const struct journal_annotation *end)
{
    for (uint32_t i = 0; i < process->converter->thread_count; i++) {
        struct annotated_thread *other = &process->threads[i];
        uint32_t index = annotations_find(other->open, end);
        if (index != ANNOTATION_NONE) {
            thread_advance_to(other->thread, &end->head);
            annotation_close(other, index);
            return true;
        }
    }
    return false;
}

void annotation_end(struct annotated_thread *annotated, const struct journal_annotation *end)
{
    uint32_t index = annotations_find(annotated->open, end);
    if (index != ANNOTATION_NONE)
        annotation_close(annotated, index);
    else if (end->head.detail != ANNOTATION_NVTX_RANGE || !range_end_elsewhere(annotated->process, end))
        annotation_warn_about(annotated, end,
                              "is ended on a thread where it is not open, which is ignored; check its name and begin");
}

void annotations_warn_of_open(struct annotated_thread *annotated)
{
    for (uint32_t index = 0; index < annotated->open->len; index++) {
        const struct annotation *annotation = annotation_at(annotated->open, index);
        if (annotation->state != ANNOTATION_OVER && annotation->begin->head.kind == JOURNAL_ANNOTATION_BEGIN)
            annotation_warn_about(annotated, annotation->begin,
                                  "is never ended, so it lasts as long as its thread or construct; add its end");
    }
}
