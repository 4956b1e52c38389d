/*
 * Keeps a process's journals within the budget. When room runs short, each is folded again into a new file, which then
 * takes its place. The threads do that a little at a time, as they write. All must run on the recorder's own stack.
 */
#pragma once

#include "recorder/inject/budget/writer.h"
#include "recorder/inject/support/lock.h"

/* The folded part of a thread's events or samples. Any thread may thin it. */
struct history {
    struct lock lock; /* for the writer */
    struct writer writer;
    bool is_listed; /* it then stays in memory */
    struct history *next;
};

/* At the start of a process, or of a forked child. */
void thinning_reset(void);
/* Changes the most that the threads may add, all together, between two calls of the following. */
void thinning_reserve(int64_t size);
/*
 * After a commit, without the history's lock: so many bytes were added, of which `foldable` would mostly go if they
 * were folded again. Does enough of any thinning to stay ahead of that.
 */
void thinning_advance(struct history *history, uint64_t added, uint64_t foldable);
/* Thins until so many bytes may be added, or nothing more can go. */
void thinning_make_room(uint64_t size);
