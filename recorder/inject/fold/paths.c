/* The thread's call tree, its way through it, and the time that it spends on the way. */
#include "recorder/format/event_tags.h"
#include "recorder/inject/fold/core.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

/* A sum has no room for more. */
enum { PATHS_MAX = 1 << 24 };

struct path_entry {
    struct fold_key key;
    uint32_t path;
};

bool paths_open(struct fold *fold)
{
    return fold_array_grow(&fold->paths, sizeof(struct fold_path)) &&
           fold_array_grow(&fold->scopes, sizeof(struct fold_scope));
}

static uint32_t path_define(struct fold *fold, struct fold_path model, const struct journal_head *key)
{
    uint32_t path = fold->paths.size / sizeof model;
    model.key = fold->keys.size;
    struct journal_moment *copy = key ? fold_grow(fold, &fold->keys, fold_record_size(key)) : NULL;
    if (path == PATHS_MAX)
        fold->error = ENOMEM;
    if (fold->error || !fold_grow(fold, &fold->paths, sizeof model))
        return 0;
    if (copy) {
        memcpy(copy, key, fold_record_size(key));
        copy->time = 0;
    }
    *fold_path(fold, path) = model;
    return path;
}

static inline uint32_t path_find(struct fold *fold, struct fold_path model, uint64_t b, uint64_t c,
                                 const struct journal_head *key)
{
    struct fold_key name = {(uint64_t)model.parent << 8 | model.type, b, c};
    struct path_entry *entry = fold_table_get(fold, &fold->path_table, name, sizeof *entry);
    if (!entry->path)
        entry->path = path_define(fold, model, key);
    return entry->path;
}

uint32_t fold_path_find(struct fold *fold, uint32_t parent, const struct journal_head *key)
{
    uint64_t first, word, hash = 0;
    memcpy(&first, key, sizeof first);
    /* Each step is a bijection, so keys that differ in one word never collide. */
    for (size_t at = sizeof(struct journal_moment); at < fold_record_size(key); at += sizeof word) {
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    uint8_t type = key->kind == JOURNAL_ENTER ? JOURNAL_PATH_CALL : JOURNAL_PATH_SCOPE;
    return path_find(fold, (struct fold_path){.parent = parent, .type = type}, first, hash, key);
}

uint32_t path_find_call(struct fold *fold, uint32_t parent, uint32_t site, uint8_t variant)
{
    struct journal_moment key = {journal_head_make(JOURNAL_ENTER, variant, sizeof key), .site = site};
    return fold_path_find(fold, parent, &key.head);
}

uint32_t path_find_flush(struct fold *fold, uint32_t parent)
{
    return path_find(fold, (struct fold_path){.parent = parent, .type = JOURNAL_PATH_FLUSH}, 0, 0, NULL);
}

/* A task is no neighbour of what it interrupts. */
static uint32_t path_as_neighbour(const struct fold *fold, uint32_t path, uint32_t parent)
{
    return path == JOURNAL_PATH_EDGE || fold_path(fold, path)->parent == parent ? path : JOURNAL_PATH_NONE;
}

/* The time from a path's start to its first call is its own. */
uint32_t path_find_burst(struct fold *fold, uint32_t parent, uint32_t before, uint32_t after)
{
    struct fold_path burst = {.parent = parent,
                              .before = path_as_neighbour(fold, before, parent),
                              .after = path_as_neighbour(fold, after, parent),
                              .type = JOURNAL_PATH_BURST};
    if (burst.before == JOURNAL_PATH_NONE && burst.after != JOURNAL_PATH_EDGE)
        return parent;
    return path_find(fold, burst, burst.before, burst.after, NULL);
}

static bool path_lacks_number(const struct fold *fold, uint32_t path)
{
    return path && path != JOURNAL_PATH_EDGE && !fold_path(fold, path)->number;
}

/* The ancestors come first. There may be thousands, which is too many for a recursion. */
static void path_number_with_ancestors(struct fold *fold, uint32_t path)
{
    size_t count = 0;
    for (uint32_t outer = path; path_lacks_number(fold, outer); outer = fold_path(fold, outer)->parent)
        count++;
    if (count == 0 || !fold_grow(fold, &fold->numbered, count * sizeof path))
        return;
    for (uint32_t number = fold->numbered.size / sizeof path; count > 0; count--) {
        ((uint32_t *)fold->numbered.bytes)[number - 1] = path;
        fold_path(fold, path)->number = number--;
        path = fold_path(fold, path)->parent;
    }
}

void path_number(struct fold *fold, uint32_t path)
{
    path_number_with_ancestors(fold, fold_path(fold, path)->before);
    path_number_with_ancestors(fold, fold_path(fold, path)->after);
    path_number_with_ancestors(fold, path);
}

static void burst_charge_tags(struct fold *fold, uint32_t path)
{
    uint64_t ticks = fold->now - fold->burst_time;
    uint64_t earlier = fold->tag_time > fold->burst_time ? MIN(fold->earlier_ticks, ticks) : 0;
    if (earlier > 0)
        fold_sum(fold, path, JOURNAL_SAMPLE_SUM, 0, fold->earlier_tag, 0)[0] += earlier;
    if (ticks > earlier)
        fold_sum(fold, path, JOURNAL_SAMPLE_SUM, 0, fold->event_tag, 0)[0] += ticks - earlier;
}

static inline void burst_charge(struct fold *fold, uint32_t path)
{
    path_add(fold, path, fold->now - fold->burst_time, 0);
    /* For the samples. The tag of a burst after a call follows from that call. */
    if (!event_tag_is_of_call(fold->event_tag) || fold->previous == JOURNAL_PATH_EDGE)
        burst_charge_tags(fold, path);
    fold->burst_time = fold->now;
    if (fold->reports_stays)
        FOLD_TELL(fold, stay_end, path);
}

void burst_end(struct fold *fold, uint32_t after)
{
    if (fold->phase == FOLD_SUMMING)
        burst_charge(fold, path_find_burst(fold, fold_here(fold), fold->previous, after));
}

static inline struct fold_scope *scope_push(struct fold *fold, uint32_t path, bool is_call)
{
    fold->scopes.size = (fold->depth + 1) * sizeof(struct fold_scope);
    if (fold->scopes.size + sizeof(struct fold_scope) > fold->scopes.capacity &&
        !fold_grow(fold, &fold->scopes, sizeof(struct fold_scope)))
        return (struct fold_scope *)fold->spare;
    struct fold_scope *scope = fold_scope(fold, ++fold->depth);
    *scope = (struct fold_scope){.path = path, .is_call = is_call};
    return scope;
}

struct fold_scope *fold_enter(struct fold *fold, uint32_t path, bool is_visit)
{
    if (fold->phase == FOLD_SUMMING) {
        burst_end(fold, path);
        path_add(fold, path, 0, is_visit);
        fold->previous = JOURNAL_PATH_NONE;
    }
    return scope_push(fold, path, false);
}

void fold_call_end_results(struct fold *fold)
{
    if (fold->call.has_returned)
        fold_call_end(fold);
}

void fold_leave_to(struct fold *fold, uint32_t depth)
{
    for (; fold->depth > depth; fold->depth--) {
        burst_end(fold, JOURNAL_PATH_NONE);
        if (fold->phase == FOLD_SUMMING)
            fold->previous = fold_here(fold);
        if (fold_scope(fold, fold->depth)->is_call)
            fold_call_end(fold);
    }
}

/* 0 if there is none. */
static uint32_t call_depth(const struct fold *fold)
{
    uint32_t depth = fold->call.site ? fold->depth : 0;
    while (depth > 0 && !fold_scope(fold, depth)->is_call)
        depth--;
    return depth;
}

void fold_calls_abandon(struct fold *fold)
{
    fold_call_end_results(fold);
    for (uint32_t depth; (depth = call_depth(fold));)
        fold_leave_to(fold, depth - 1);
}

/* Most calls follow the same one as last time, and then need no look-up. */
static inline uint32_t call_follow(struct fold *fold, uint32_t site)
{
    uint32_t here = fold_here(fold), previous = fold->previous;
    bool is_neighbour = previous && previous != JOURNAL_PATH_EDGE && fold_path(fold, previous)->parent == here;
    struct fold_path *node = fold_path(fold, is_neighbour ? previous : 0);
    if (!is_neighbour || node->next_site != site) {
        uint32_t call = path_find_call(fold, here, site, 0), burst = path_find_burst(fold, here, previous, call);
        node = fold_path(fold, is_neighbour ? previous : 0);
        node->next_site = site;
        node->next_call = call;
        node->next_burst = burst;
    }
    uint32_t call = node->next_call;
    burst_charge(fold, node->next_burst);
    fold->previous = JOURNAL_PATH_NONE;
    return call;
}

/* A call that is kept needs no path, since no gap begins within it. */
void fold_call_enter(struct fold *fold, const struct journal_moment *enter)
{
    struct fold_call *outer = fold->call.site ? fold_grow(fold, &fold->outer_calls, sizeof *outer) : NULL;
    if (outer)
        *outer = fold->call;
    uint32_t path = fold->phase == FOLD_SUMMING ? call_follow(fold, enter->site) : fold_here(fold);
    fold->call = (struct fold_call){.site = enter->site, .path = path, .visits = 1};
    scope_push(fold, path, true);
}

void fold_call_return(struct fold *fold, bool has_failed, uint64_t visits)
{
    uint32_t depth = call_depth(fold);
    if (depth == 0)
        return;
    if (fold->depth > depth)
        fold_leave_to(fold, depth);
    struct fold_call *call = &fold->call;
    if (fold->phase == FOLD_SUMMING) {
        /* Its own time waits for its variant. */
        if (fold->previous == JOURNAL_PATH_NONE) {
            call->ticks = fold->now - fold->burst_time;
            fold->burst_time = fold->now;
            if (fold->reports_stays)
                FOLD_TELL(fold, stay_end, call->path);
        } else {
            burst_end(fold, JOURNAL_PATH_NONE);
        }
        fold->previous = call->path;
    }
    fold->depth--;
    call->visits = visits;
    call->has_returned = true;
    call->has_failed = has_failed;
}

void fold_flush_add(struct fold *fold, const struct journal_flush *flush)
{
    fold_advance(fold, flush->time);
    uint64_t start = fold->now;
    fold_advance(fold, flush->end_time);
    if (fold->phase == FOLD_SUMMING) {
        path_add(fold, path_find_flush(fold, fold_here(fold)), fold->now - start, 1);
        fold->burst_time += fold->now - start;
    }
}
