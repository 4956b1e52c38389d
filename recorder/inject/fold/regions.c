/*
 * Instrumented functions and annotations, which are made to nest as in finisher/adapters/annotations/regions.c. An
 * annotation that outlasts the function or annotation around it is entered again further out.
 */
#include "recorder/format/annotations.h"
#include "recorder/format/functions.h"
#include "recorder/format/openmp.h"
#include "recorder/inject/fold/adapter.h"

#include <string.h>

/* Of an annotation's scope. One that is over is left once the thread has left what it has entered since. */
enum { DATA_ID, DATA_IS_OVER };

struct regions {
    uint64_t ignored;        /* annotations that are open, and lie too deep */
    struct fold_table names; /* by their hashes */
    struct fold_scope lifted[ANNOTATION_DEPTH_MAX];
    union {
        struct journal_annotation record;
        char room[sizeof(struct journal_annotation) + ANNOTATION_NAME_MAX + 2 * JOURNAL_ALIGNMENT];
    };
};

static const void *scope_key(const struct fold *fold, uint32_t depth)
{
    return fold_path_key(fold, fold_scope(fold, depth)->path);
}

/* A call that is kept has no path of its own. */
static uint8_t scope_kind(const struct fold *fold, uint32_t depth)
{
    return fold_scope(fold, depth)->is_call ? JOURNAL_ENTER
                                            : ((const struct journal_head *)scope_key(fold, depth))->kind;
}

static bool scope_is_annotation(const struct fold *fold, uint32_t depth)
{
    return scope_kind(fold, depth) == JOURNAL_ANNOTATION_BEGIN || scope_kind(fold, depth) == JOURNAL_ANNOTATION_SET;
}

static bool scope_is_open_annotation(const struct fold *fold, uint32_t depth)
{
    return scope_is_annotation(fold, depth) && !fold_scope(fold, depth)->data[DATA_IS_OVER];
}

/* A copy of the record, since the keys move as they grow. */
static struct journal_annotation *annotation_copy(struct regions *regions, const void *record, uint64_t id)
{
    memcpy(regions->room, record, fold_record_size(record));
    regions->record.id = id;
    return &regions->record;
}

/* A value that counts the steps would add paths for ever. An annotation that is ended by its name has to keep it. */
static void annotation_limit_name(struct regions *regions, struct fold *fold, uint64_t id)
{
    struct journal_annotation *record = &regions->record;
    struct fold_key key = {record->head.detail, 0, 0};
    for (const char *c = record->name; *c; c++)
        key.b = (key.b ^ (unsigned char)*c) * UINT64_C(0x100000001b3);
    if (regions->names.count <= ANNOTATION_NAMES_MAX) {
        fold_table_get(fold, &regions->names, key, sizeof key);
    } else if (!fold_table_find(&regions->names, key) && (id || record->head.detail != ANNOTATION_OWN)) {
        static const char name[3 * JOURNAL_ALIGNMENT] = ANNOTATION_OVERFLOW_NAME;
        memcpy(regions->room + sizeof *record, name, sizeof name);
        record->head.words = (sizeof *record + sizeof name) / JOURNAL_ALIGNMENT;
    }
}

/* Each of NVTX's ranges has an id of its own, which must not make a path of its own. */
static void annotation_enter(struct regions *regions, struct fold *fold, const void *record, uint64_t id)
{
    annotation_copy(regions, record, 0);
    annotation_limit_name(regions, fold, id);
    uint32_t path = fold_path_find(fold, fold_here(fold), &regions->record.head);
    fold_enter(fold, path, true)->data[DATA_ID] = id;
}

/* Leaves the scope of that depth. The open annotations within it go on. */
static void scope_leave(struct regions *regions, struct fold *fold, uint32_t depth)
{
    unsigned count = 0;
    for (uint32_t inner = depth + 1; inner <= fold->depth && count < ANNOTATION_DEPTH_MAX; inner++)
        if (scope_is_open_annotation(fold, inner))
            regions->lifted[count++] = *fold_scope(fold, inner);
    fold_leave_to(fold, depth - 1);
    for (const struct fold_scope *scope = regions->lifted; scope < regions->lifted + count; scope++)
        annotation_enter(regions, fold, fold_path_key(fold, scope->path), scope->data[DATA_ID]);
}

/* GCC's programs report no end for a `single`. */
static bool scope_is_single(const struct fold *fold, uint32_t depth)
{
    return scope_kind(fold, depth) == JOURNAL_OMP_BEGIN &&
           ((const struct journal_head *)scope_key(fold, depth))->detail == OMP_SINGLE;
}

static void annotations_settle(struct regions *regions, struct fold *fold)
{
    uint32_t over = 0;
    for (uint32_t depth = fold->depth; depth > 0 && (scope_is_annotation(fold, depth) || scope_is_single(fold, depth));
         depth--)
        if (scope_is_annotation(fold, depth) && fold_scope(fold, depth)->data[DATA_IS_OVER])
            over = depth;
    if (over)
        scope_leave(regions, fold, over);
}

/* Returns false if it ends none. */
static bool annotation_end(struct regions *regions, struct fold *fold, const struct journal_annotation *end)
{
    uint32_t depth = fold->depth;
    while (depth > 0 && !(scope_is_open_annotation(fold, depth) &&
                          annotation_is_ended_by(scope_key(fold, depth), fold_scope(fold, depth)->data[DATA_ID], end)))
        depth--;
    if (depth == 0)
        return false;
    const struct journal_annotation *begin = scope_key(fold, depth);
    fold_sum(fold, 0, JOURNAL_ANNOTATION_END, 0, begin->site, end->site)[0]++;
    fold_scope(fold, depth)->data[DATA_IS_OVER] = true;
    for (uint32_t inner = depth + 1; inner <= fold->depth && end->head.detail == ANNOTATION_OWN; inner++)
        if (scope_is_annotation(fold, inner) &&
            ((const struct journal_head *)scope_key(fold, inner))->detail == ANNOTATION_OWN)
            fold_scope(fold, inner)->data[DATA_IS_OVER] = true;
    annotations_settle(regions, fold);
    return true;
}

static void annotation_take(struct regions *regions, struct fold *fold, const struct journal_annotation *record)
{
    size_t size = fold_record_size(&record->head);
    if (size <= sizeof *record || size > sizeof regions->room || ((const char *)record)[size - 1])
        return;
    if (record->head.kind == JOURNAL_ANNOTATION_END) {
        if (regions->ignored > 0)
            regions->ignored--;
        /* The thread that began such a range does not learn of its end. */
        else if (!annotation_end(regions, fold, record) && record->head.detail == ANNOTATION_NVTX_RANGE)
            fold->lost += fold->is_in_gap && fold->lost < UINT32_MAX;
        return;
    }
    if (record->head.kind == JOURNAL_ANNOTATION_SET && fold->phase != FOLD_RESUMING)
        annotation_end(regions, fold, record);
    unsigned open = 0;
    for (uint32_t depth = 1; fold->depth >= ANNOTATION_DEPTH_MAX && depth <= fold->depth; depth++)
        open += scope_is_annotation(fold, depth);
    if (open < ANNOTATION_DEPTH_MAX)
        annotation_enter(regions, fold, record, record->id);
    else
        regions->ignored += record->head.kind == JOURNAL_ANNOTATION_BEGIN;
}

static void functions_leave_to(struct regions *regions, struct fold *fold, uint32_t count)
{
    uint32_t outermost = 0;
    for (uint32_t depth = fold->depth; depth > 0; depth--) {
        if (scope_kind(fold, depth) != JOURNAL_FUNCTION_ENTER)
            continue;
        uint32_t around = ((const struct journal_function_enter *)scope_key(fold, depth))->depth;
        outermost = around >= count ? depth : outermost;
        if (around <= count)
            break;
    }
    if (outermost)
        scope_leave(regions, fold, outermost);
    annotations_settle(regions, fold);
}

static void region_take(void *state, struct fold *fold, const struct journal_head *head)
{
    const struct journal_moment *moment = (const void *)head;
    fold_advance(fold, moment->time);
    if (head->kind == JOURNAL_FUNCTION_ENTER && fold_record_size(head) >= sizeof(struct journal_function_enter))
        fold_enter(fold, fold_path_find(fold, fold_here(fold), head), true);
    else if (head->kind == JOURNAL_FUNCTION_LEAVE)
        functions_leave_to(state, fold, moment->site);
    else if (head->kind == JOURNAL_ANNOTATION_ITERATION)
        fold_sum(fold, 0, JOURNAL_ANNOTATION_ITERATION, 0, 0, 0)[0]++;
    else if (head->kind <= JOURNAL_ANNOTATION_SET)
        annotation_take(state, fold, (const void *)head);
}

static void region_resume(void *state, struct fold *fold, const struct fold_scope *scope)
{
    const struct journal_moment *key = fold_path_key(fold, scope->path);
    if (key->head.kind == JOURNAL_FUNCTION_ENTER) {
        struct journal_function_enter enter = *(const struct journal_function_enter *)key;
        enter.head.words = sizeof enter / JOURNAL_ALIGNMENT;
        enter.time = fold->now;
        fold_write(fold, &enter.head);
    } else if (!scope->data[DATA_IS_OVER]) {
        struct journal_annotation *begin = annotation_copy(state, key, scope->data[DATA_ID]);
        begin->time = fold->now;
        fold_write(fold, &begin->head);
    }
}

static void regions_close(void *state)
{
    fold_table_free(&((struct regions *)state)->names);
}

/* A pause divides a gap, since the time in it belongs to no call path. */
static const uint8_t kinds[UINT8_MAX + 1] = {[JOURNAL_ANNOTATION_BEGIN] = FOLD_TIMED,
                                             [JOURNAL_ANNOTATION_END] = FOLD_TIMED,
                                             [JOURNAL_ANNOTATION_SET] = FOLD_TIMED,
                                             [JOURNAL_ANNOTATION_ITERATION] = FOLD_TIMED,
                                             [JOURNAL_ANNOTATION_PAUSE] = FOLD_TIMED | FOLD_KEPT,
                                             [JOURNAL_ANNOTATION_RESUME] = FOLD_TIMED | FOLD_KEPT,
                                             [JOURNAL_FUNCTION_ENTER] = FOLD_TIMED,
                                             [JOURNAL_FUNCTION_LEAVE] = FOLD_TIMED,
                                             [JOURNAL_FUNCTION_THROTTLED] = FOLD_TIMED | FOLD_KEPT,
                                             [JOURNAL_FUNCTION_TOO_DEEP] = FOLD_TIMED | FOLD_KEPT};

const struct fold_adapter region_fold_adapter = {.kinds = kinds,
                                                 .state_size = sizeof(struct regions),
                                                 .take = region_take,
                                                 .scope_resume = region_resume,
                                                 .close = regions_close};
