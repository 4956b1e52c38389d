/* What the files of the fold's core share. */
#pragma once

#include "recorder/inject/fold/adapter.h"

#include <string.h>

/* Like fold_array_grow, but the fold fails without memory. */
void *fold_grow(struct fold *fold, struct fold_array *array, size_t size);
/* Writes the kept records that are waiting. */
void fold_write_copies(struct fold *fold);

bool paths_open(struct fold *fold);
uint32_t path_find_call(struct fold *fold, uint32_t parent, uint32_t site, uint8_t variant);
uint32_t path_find_flush(struct fold *fold, uint32_t parent);
uint32_t path_find_burst(struct fold *fold, uint32_t parent, uint32_t before, uint32_t after);
void path_number(struct fold *fold, uint32_t path);

/* Only in a gap. */
static inline void path_add(struct fold *fold, uint32_t path, uint64_t ticks, uint64_t visits)
{
    struct fold_path *node = fold_path(fold, path);
    node->ticks += ticks;
    node->visits += visits;
    if (!node->number && path)
        path_number(fold, path);
}

/* At the fold's time. `after` is the path that follows, as in a journal_gap_path. */
void burst_end(struct fold *fold, uint32_t after);
void fold_call_enter(struct fold *fold, const struct journal_moment *enter);
/* At the fold's time. Its results may follow. */
void fold_call_return(struct fold *fold, bool has_failed, uint64_t visits);
/* Tells the adapters, sums the call, and goes back to the one around it. */
static inline void fold_call_end(struct fold *fold)
{
    struct fold_call *call = &fold->call;
    for (unsigned rows = call->adapters; rows; rows &= rows - 1) {
        unsigned row = __builtin_ctz(rows);
        if (fold_adapters[row]->call_end)
            fold_adapters[row]->call_end(fold->states[row], fold);
    }
    if (fold->phase == FOLD_SUMMING) {
        uint32_t path = call->path;
        if (call->variant)
            path = path_find_call(fold, fold_path(fold, path)->parent, call->site, call->variant);
        path_add(fold, path, call->ticks, call->visits);
    }
    if (fold->outer_calls.size == 0) {
        *call = (struct fold_call){0};
        return;
    }
    fold->outer_calls.size -= sizeof *call;
    memcpy(call, fold->outer_calls.bytes + fold->outer_calls.size, sizeof *call);
}

/* Does nothing unless the call has returned. */
void fold_call_end_results(struct fold *fold);
void fold_calls_abandon(struct fold *fold);
void fold_flush_add(struct fold *fold, const struct journal_flush *flush);

/* Of the output, at the fold's time. */
void fold_gap_begin(struct fold *fold);
void fold_gap_end(struct fold *fold);
/* Takes a record of a gap of the input. The output must be in a gap. */
void fold_gap_merge(struct fold *fold, const struct journal_head *head);
