/* Policy for windows. The finisher follows their epochs, and the transfers that each epoch completes. */
#pragma once

#include "recorder/inject/adapters/mpi/group.h"

#include <string.h>

enum { RANKS_PER_RECORD = 512 };

static inline enum journal_window_action lock_encode(int type)
{
    return type == MPI_LOCK_EXCLUSIVE ? JOURNAL_WINDOW_LOCK_EXCLUSIVE : JOURNAL_WINDOW_LOCK_SHARED;
}

static inline void window_note(struct journal *journal, enum journal_window_action action, int32_t target,
                               uint64_t handle)
{
    JOURNAL_APPEND(journal, journal_window, JOURNAL_WINDOW, action, .target = target, .handle = handle);
}

static inline void access_note(struct journal *journal, enum journal_access_kind kind, int target, MPI_Win window,
                               uint64_t sent, uint64_t received)
{
    JOURNAL_APPEND(journal, journal_access, JOURNAL_ACCESS, kind, .target = peer_encode(target),
                   .window = HANDLE_ENCODE(window), .sent = sent, .received = received);
}

/* A program may open an epoch in every step, so its group goes to the thread's journal, which costs no system call. */
static inline void epoch_group_note(struct journal *journal, MPI_Group group)
{
    if (!group || group == MPI_GROUP_NULL)
        return;
    struct ranks members = ranks_of_group(group);
    int count = ranks_translate(&members, group) ? members.count : 0;
    for (int first = 0; first < count; first += RANKS_PER_RECORD) {
        int part = count - first < RANKS_PER_RECORD ? count - first : RANKS_PER_RECORD;
        size_t size = journal_size_align(sizeof(struct journal_ranks) + part * sizeof(int32_t));
        struct journal_ranks *record = journal_reserve(journal, size);
        record->head = journal_head_make(JOURNAL_RANKS, 0, size);
        record->count = part;
        memcpy(record->ranks, members.items + first, part * sizeof(int32_t));
        journal_commit(journal, size);
    }
    ranks_free(&members);
}
