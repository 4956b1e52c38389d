/* A thread's files under --budget. See "Under a budget" in docs/internals/journal-format.md. */
#pragma once

#include "recorder/format/journal.h"

/* After the name of the journal whose latest records it has. */
#define JOURNAL_TAIL_SUFFIX ".tail"
/* After the process's stem: a journal that is being thinned into this file. Readers ignore it. */
#define JOURNAL_THINNED_SUFFIX ".thinned"

/* In a stop record, in place of an errno. */
enum { JOURNAL_STOP_AT_BUDGET = -5 };

/* Of a journal that has no buffer of its own. A *position* counts the bytes of the thread's records before folding. */
struct journal_folded_header {
    struct journal_thread_header thread;
    uint64_t tail_start; /* the position up to which the journal accounts for them */
};

/*
 * Two buffers of one size follow, which are used in turn. The one in use has the later start, or is the first if the
 * starts are equal. It ends at the position `thread.length`, and the other one where that one starts.
 */
struct journal_tail_header {
    struct journal_thread_header thread;
    uint64_t starts[2];
};

struct journal_tail_part {
    uint64_t offset, size;
};

static inline uint64_t journal_tail_capacity(const struct journal_tail_header *tail)
{
    return (tail->thread.buffer_size - sizeof tail->starts) / 2 / JOURNAL_ALIGNMENT * JOURNAL_ALIGNMENT;
}

/* Where the records from that position on lie in the file, up to their buffer's end. The size is 0 if it has none. */
static inline struct journal_tail_part journal_tail_find(const struct journal_tail_header *tail, uint64_t position)
{
    unsigned index = tail->starts[0] != position;
    uint64_t end = tail->starts[!index] > position ? tail->starts[!index] : tail->thread.length;
    return (struct journal_tail_part){sizeof *tail + index * journal_tail_capacity(tail),
                                      tail->starts[index] == position && end > position ? end - position : 0};
}
