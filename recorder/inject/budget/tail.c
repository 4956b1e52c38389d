#include "recorder/inject/budget/tail.h"

#include "recorder/inject/budget/thinning.h"
#include "recorder/inject/core/buffer.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

/* The main thread's tail takes this part of the budget, and that of the nth living thread an nth of that. */
enum { TAIL_DIVISOR = 16, TAIL_MIN = 16 * 1024 };
/* In buffers of the size that the file has without a budget. */
enum { TAIL_BUFFERS_MAX = 8 };

static atomic_uint living_counts[2]; /* of the tails of samples, and of events */
static _Atomic uint64_t opening_bytes;

static atomic_uint *living_count(struct journal_name name)
{
    return &living_counts[strcmp(name.suffix, JOURNAL_THREAD_SUFFIX) == 0];
}

static struct journal_tail_header *tail_of(const struct journal_buffer *buffer)
{
    return (struct journal_tail_header *)buffer->mapping;
}

static void tail_use(struct journal_buffer *buffer, unsigned index)
{
    struct journal_tail_header *tail = tail_of(buffer);
    __atomic_store_n(&tail->starts[index], buffer->journal.length, __ATOMIC_RELEASE);
    atomic_thread_fence(memory_order_release);
    buffer->journal.cursor = (char *)(tail + 1) + index * journal_tail_capacity(tail);
    buffer->journal.end = buffer->journal.cursor + journal_tail_capacity(tail) - sizeof(struct journal_end);
}

/* Both buffers, once they are packed. */
static int64_t tail_reserve(const struct journal_buffer *buffer)
{
    return (int64_t)buffer->mapping_size / 3;
}

static int tail_create(struct journal_buffer *buffer, struct journal_name name, size_t size)
{
    struct history *history = memory_map(sizeof *history);
    if (!history)
        return ENOMEM;
    int error = writer_open(&history->writer, name, size, UINT64_MAX);
    name.is_tail = true;
    if (error || (error = buffer_open(buffer, name, size))) {
        writer_close(&history->writer);
        writer_delete(&history->writer);
        memory_unmap(history, sizeof *history);
        return error;
    }
    thinning_reserve(tail_reserve(buffer));
    buffer->history = history;
    tail_use(buffer, 0);
    return 0;
}

/* A team's threads all come at once, so each makes room for the others too. */
static int tail_open(struct journal_buffer *buffer, struct journal_name name, size_t usual_size)
{
    uint64_t size = space_budget() / TAIL_DIVISOR / ++*living_count(name) / (BUFFER_LARGE / usual_size);
    size = memory_is_scarce() ? TAIL_MIN : roundup(MAX(MIN(size, TAIL_BUFFERS_MAX * usual_size), TAIL_MIN), DISK_BLOCK);
    uint64_t room = size + 2ULL * DISK_BLOCK;
    thinning_make_room(atomic_fetch_add(&opening_bytes, room) + room);
    int error = tail_create(buffer, name, size);
    opening_bytes -= room;
    return error;
}

/* Until a file has been thinned nothing is folded, so a run that fits costs no more than without a budget. */
static int older_buffer_write(struct writer *writer, const struct journal_tail_header *tail, uint64_t newer_start,
                              double *foldable_part)
{
    struct journal_tail_part older = journal_tail_find(tail, writer->file.tail_start);
    struct journal_tail_part newer = journal_tail_find(tail, newer_start);
    if (!writer->fold)
        return writer_copy(writer, (const char *)tail + older.offset, older.size);
    struct fold_counts before = fold_count(writer->fold);
    int error = writer_fold(writer, (const char *)tail + older.offset, older.size);
    error = error ? error : fold_flush(writer->fold, (const char *)tail + newer.offset, newer.size);
    struct fold_counts after = fold_count(writer->fold);
    uint64_t copied = after.copied - before.copied, for_gaps = after.for_gaps - before.for_gaps;
    *foldable_part = (double)for_gaps / (double)MAX(copied + for_gaps, 1);
    return error;
}

static int tail_move(struct journal_buffer *buffer)
{
    const struct journal_tail_header *tail = tail_of(buffer);
    unsigned current = tail->starts[1] > tail->starts[0];
    if (tail->starts[current] == 0) {
        tail_use(buffer, !current);
        return 0;
    }
    struct history *history = buffer->history;
    struct writer *writer = &history->writer;
    double foldable_part = 1;

    lock_acquire(&history->lock);
    uint64_t size = writer->file.committed.size;
    int error = older_buffer_write(writer, tail, tail->starts[current], &foldable_part);
    if (error || (error = writer_commit(writer, tail->starts[current])))
        writer_roll_back(writer);
    uint64_t added = writer->file.committed.size - size;
    lock_release(&history->lock);
    if (error)
        return error;

    tail_use(buffer, !current);
    thinning_advance(history, added, (uint64_t)((double)added * foldable_part));
    return 0;
}

/* Its records go into the journal as they are, until that is next thinned. If they cannot, the tail stays. */
static void tail_end(void *data)
{
    struct journal_buffer *buffer = data;
    const struct journal_tail_header *tail = tail_of(buffer);
    struct history *history = buffer->history;
    struct writer *writer = &history->writer;

    lock_acquire(&history->lock);
    uint64_t size = writer->file.committed.size, position = writer->file.tail_start;
    int error = 0;
    for (struct journal_tail_part part; !error && (part = journal_tail_find(tail, position)).size;
         position += part.size)
        error = writer_copy(writer, (const char *)tail + part.offset, part.size);
    if (error || (error = writer_commit(writer, position)))
        writer_roll_back(writer);
    uint64_t added = writer->file.committed.size - size;
    writer_close(writer);
    lock_release(&history->lock);

    buffer_close(buffer);
    if (!error) {
        folder_delete_file(buffer->name);
        space_return(buffer->mapping_size + DISK_BLOCK);
    }
    --*living_count(buffer->name);
    thinning_reserve(-tail_reserve(buffer));
    thinning_advance(history, added, added);
    if (!history->is_listed)
        memory_unmap(history, sizeof *history);
    buffer->history = NULL;
}

void budget_start(void)
{
    static const struct budget_hooks hooks = {tail_open, tail_move, tail_end, thinning_make_room};
    if (space_budget() == UINT64_MAX)
        return;
    stretches_reset();
    thinning_reset();
    living_counts[0] = living_counts[1] = 0;
    opening_bytes = 0;
    buffer_budget = &hooks;
}
