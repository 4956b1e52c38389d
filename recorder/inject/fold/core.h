/* What the files of the fold's core share. */
#pragma once

#include "recorder/inject/fold/adapter.h"

/* Like fold_array_grow, but the fold fails without memory. */
void *fold_grow(struct fold *fold, struct fold_array *array, size_t size);
/* Writes the kept records that are waiting. */
void fold_write_copies(struct fold *fold);

bool paths_open(struct fold *fold);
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

void fold_call_enter(struct fold *fold, const struct journal_moment *enter);
/* At the fold's time. Its results may follow. */
void fold_call_return(struct fold *fold, bool has_failed, uint64_t visits);
/* Does nothing unless the call has returned. */
void fold_call_end_results(struct fold *fold);
void fold_calls_abandon(struct fold *fold);
void fold_flush_add(struct fold *fold, const struct journal_flush *flush);

/* Of the output, at the fold's time. */
void fold_gap_begin(struct fold *fold);
void fold_gap_end(struct fold *fold);
/* Takes a record of a gap of the input. The output must be in a gap. */
void fold_gap_merge(struct fold *fold, const struct journal_head *head);
