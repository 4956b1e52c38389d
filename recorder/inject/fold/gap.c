/* Writing a gap's records, and merging those of an earlier fold. */
#include "recorder/inject/fold/core.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

void fold_gap_begin(struct fold *fold)
{
    fold->lost += fold->call.kept_bytes > 0 && !fold->call.has_returned;
    fold_calls_abandon(fold);
    fold_write_copies(fold);
    fold->is_in_gap = true;
    fold->phase = FOLD_SUMMING;
    fold->gap_time = fold->burst_time = fold->now;
    fold->previous = JOURNAL_PATH_EDGE;
    fold->poll_end = 0;
    FOLD_TELL(fold, gap_begin);
}

static uint32_t path_number_of(const struct fold *fold, uint32_t path)
{
    return path == JOURNAL_PATH_EDGE ? path : fold_path(fold, path)->number;
}

/* Room for a record with a key, behind the keys. It is not kept. */
static void *scratch_take(struct fold *fold, size_t size)
{
    void *room = fold_grow(fold, &fold->keys, size);
    fold->keys.size -= room ? size : 0;
    return room;
}

static void path_write(struct fold *fold, uint32_t path)
{
    const struct fold_path *node = fold_path(fold, path);
    bool has_key = node->type == JOURNAL_PATH_CALL || node->type == JOURNAL_PATH_SCOPE;
    size_t key_size = has_key ? fold_record_size(&fold_path_key(fold, path)->head) : 0;
    struct journal_gap_path *record = scratch_take(fold, sizeof *record + key_size);
    if (!record)
        return;
    *record = (struct journal_gap_path){
        journal_head_make((enum journal_kind)JOURNAL_GAP_PATH, node->type, sizeof *record + key_size),
        .parent = path_number_of(fold, node->parent), .ticks = node->ticks, .visits = node->visits};
    if (node->type == JOURNAL_PATH_BURST) {
        record->before = path_number_of(fold, node->before);
        record->after = path_number_of(fold, node->after);
    }
    memcpy(record->key, fold_path_key(fold, path), key_size);
    fold_write(fold, &record->head);
}

static void sum_write(struct fold *fold, const struct fold_sum *sum)
{
    struct journal_gap_sum record = {
        .path = path_number_of(fold, sum->key.a >> 16), .tag = (uint8_t)sum->key.a, .key = {sum->key.b, sum->key.c}};
    size_t count = JOURNAL_SUM_AMOUNTS;
    while (count > 0 && sum->amounts[count - 1] == 0)
        count--;
    memcpy(record.amounts, sum->amounts, sizeof record.amounts);
    record.head = journal_head_make((enum journal_kind)JOURNAL_GAP_SUM, (uint8_t)(sum->key.a >> 8),
                                    offsetof(struct journal_gap_sum, amounts) + count * sizeof *sum->amounts);
    fold_write(fold, &record.head);
}

static void paths_write(struct fold *fold)
{
    burst_end(fold, JOURNAL_PATH_EDGE);
    for (const struct fold_sum *sum = NULL; (sum = fold_table_next(&fold->sums, sum));)
        path_add(fold, sum->key.a >> 16, 0, 0);

    const uint32_t *paths = (const uint32_t *)fold->numbered.bytes;
    size_t count = fold->numbered.size / sizeof *paths;
    path_write(fold, 0);
    for (size_t i = 0; i < count; i++)
        path_write(fold, paths[i]);
    for (const struct fold_sum *sum = NULL; (sum = fold_table_next(&fold->sums, sum));)
        sum_write(fold, sum);
    FOLD_TELL(fold, gap_write);

    for (size_t i = 0; i <= count; i++) {
        struct fold_path *node = fold_path(fold, i < count ? paths[i] : 0);
        node->ticks = node->visits = node->number = 0;
    }
    fold->numbered.size = 0;
    fold_table_clear(&fold->sums);
}

static void scope_resume(struct fold *fold, const struct fold_scope *scope)
{
    const struct journal_head key = fold_path_key(fold, scope->path)->head;
    uint8_t row = fold->rows[key.kind];
    if (fold_adapters[row]->scope_resume) {
        fold_adapters[row]->scope_resume(fold->states[row], fold, scope);
        return;
    }
    struct journal_moment *record = scratch_take(fold, fold_record_size(&key));
    if (!record)
        return;
    memcpy(record, fold_path_key(fold, scope->path), fold_record_size(&key));
    record->time = fold->now;
    fold_write(fold, &record->head);
}

void fold_gap_end(struct fold *fold)
{
    struct journal_gap begin = {journal_head_make((enum journal_kind)JOURNAL_GAP_BEGIN, 0, sizeof begin), fold->lost,
                                fold->gap_time, fold->now};
    fold_write(fold, &begin.head);
    paths_write(fold);

    struct journal_moment moment = {journal_head_make((enum journal_kind)JOURNAL_GAP_RESUME, 0, sizeof moment),
                                    .site = fold->event_tag, .time = fold->now};
    fold_write(fold, &moment.head);
    moment.site = 0;
    FOLD_TELL(fold, gap_resume);
    for (uint32_t depth = 1; depth <= fold->depth && !fold->error; depth++)
        scope_resume(fold, fold_scope(fold, depth));
    moment.head = journal_head_make((enum journal_kind)JOURNAL_GAP_END, 0, sizeof moment.head);
    fold_write(fold, &moment.head);
    fold->lost = 0;
    fold->is_in_gap = false;
    fold->phase = FOLD_COPYING;
}

/* The fold's own number for a path of the input's gap. */
static uint32_t path_merged(struct fold *fold, uint32_t number)
{
    if (number < fold->merged.size / sizeof number)
        return ((const uint32_t *)fold->merged.bytes)[number];
    fold->error = EINVAL;
    return 0;
}

/* The bursts at its edges are parts of those that the fold is in before and after. */
static uint32_t burst_merge(struct fold *fold, const struct journal_gap_path *record, uint32_t parent)
{
    bool is_first = record->before == JOURNAL_PATH_EDGE;
    uint32_t before = is_first ? fold->previous : path_merged(fold, record->before);
    uint64_t ticks = record->ticks + (is_first ? fold->now - fold->burst_time : 0);
    if (record->after == JOURNAL_PATH_EDGE) {
        fold->last_burst_number = fold->merged.size / sizeof before;
        fold->last_burst.before = before;
        fold->last_burst.ticks = ticks;
        return parent;
    }
    uint32_t path = path_find_burst(fold, parent, before, path_merged(fold, record->after));
    path_add(fold, path, ticks, 0);
    return path;
}

static uint32_t path_merge(struct fold *fold, const struct journal_gap_path *record)
{
    uint8_t type = record->head.detail;
    uint32_t path = type == JOURNAL_PATH_ROOT ? 0 : path_merged(fold, record->parent);
    if (type == JOURNAL_PATH_BURST)
        return burst_merge(fold, record, path);
    if (type == JOURNAL_PATH_FLUSH)
        path = path_find_flush(fold, path);
    else if (type != JOURNAL_PATH_ROOT)
        path = fold_path_find(fold, path, &record->key->head);
    path_add(fold, path, record->ticks, record->visits);
    return path;
}

static void sum_merge(struct fold *fold, const struct journal_gap_sum *record)
{
    /* That burst goes on, and gets its tag when it ends. */
    if (record->head.detail == JOURNAL_SAMPLE_SUM && record->path == fold->last_burst_number)
        return;
    uint64_t *amounts = fold_sum(fold, path_merged(fold, record->path), record->head.detail, record->tag,
                                 record->key[0], record->key[1]);
    size_t count = (fold_record_size(&record->head) - offsetof(struct journal_gap_sum, amounts)) / sizeof *amounts;
    for (size_t i = 0; i < MIN(count, JOURNAL_SUM_AMOUNTS); i++)
        amounts[i] += record->amounts[i];
}

void fold_gap_merge(struct fold *fold, const struct journal_head *head)
{
    const void *record = head;
    switch (head->kind) {
    case JOURNAL_GAP_BEGIN:
        fold->lost += MIN(((const struct journal_gap *)record)->lost, UINT32_MAX - fold->lost);
        fold->phase = FOLD_MERGING;
        fold->depth = fold->merged.size = 0;
        FOLD_TELL(fold, gap_merge);
        break;
    case JOURNAL_GAP_PATH: {
        uint32_t path = path_merge(fold, record), *place = fold_grow(fold, &fold->merged, sizeof path);
        if (place)
            *place = path;
        break;
    }
    case JOURNAL_GAP_SUM:
        sum_merge(fold, record);
        break;
    case JOURNAL_GAP_RESUME:
        fold_advance(fold, ((const struct journal_moment *)record)->time);
        fold->event_tag = ((const struct journal_moment *)record)->site;
        fold->previous = fold->last_burst.before;
        fold->burst_time = fold->now - fold->last_burst.ticks;
        fold->phase = FOLD_RESUMING;
        break;
    default:
        fold->phase = FOLD_SUMMING;
        break;
    }
}
