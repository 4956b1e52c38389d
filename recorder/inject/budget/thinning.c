#include "recorder/inject/budget/thinning.h"

#include "recorder/common/packing.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <sys/param.h>

/* For each byte that a thread adds, it thins so many. */
enum { PACE = 8 };
/* However little a new file keeps, it has sums for each call path. */
enum { SUM_BYTES_PER_SITE = 256 };
/* Of room: a round begins when that of the first kind runs short, and the program waits for the second. */
enum need { TO_BEGIN, TO_GO_ON };

#define CHUNK_SIZE block_size_max(WRITER_BLOCK_MAX)

static struct state {
    _Atomic(struct history *) histories; /* those that are large enough to gain from thinning */
    _Atomic uint64_t largest;
    _Atomic uint64_t foldable; /* since the last round began */
    _Atomic uint64_t new_size; /* of the new file so far */
    _Atomic uint64_t reserve;
    atomic_bool is_in_round, has_thinned;

    /* A round thins each file once. */
    struct lock lock;
    struct history *current;
    uint64_t offset; /* in its file; 0 until the writer is open */
    struct writer writer;
    struct fold_counts counts; /* of the latest round */
    char *chunk;               /* of the file, followed by the room for unpacking a block */
} state;

void thinning_reset(void)
{
    state = (struct state){.offset = 0};
}

void thinning_reserve(int64_t size)
{
    state.reserve += size;
}

/* A new file may take the journals this far. */
static uint64_t ceiling(void)
{
    return space_budget() - MIN(state.reserve + process_buffer_size(), space_budget());
}

/*
 * The first round comes late, so that a run that fills most of the budget stays whole, and leaves an eighth. The others
 * leave about half. The rest of their room is for what is added meanwhile.
 */
static bool room_is_short(uint64_t size, enum need need)
{
    static const unsigned sixteenths[2][2] = {{[TO_BEGIN] = 5, [TO_GO_ON] = 2}, {[TO_BEGIN] = 12, [TO_GO_ON] = 4}};
    uint64_t sums = MIN((uint64_t)process_count_records(JOURNAL_SITE) * SUM_BYTES_PER_SITE, state.largest / 2);
    uint64_t new_file = sums + (state.largest - sums) / 16 * sixteenths[state.has_thinned][need];
    size += new_file - MIN(new_file, state.new_size);
    return space_used() + size + state.reserve > ceiling();
}

static uint64_t history_size(struct history *history)
{
    lock_acquire(&history->lock);
    uint64_t size = history->writer.file.committed.size;
    lock_release(&history->lock);
    return size;
}

static void largest_note(uint64_t size)
{
    for (uint64_t old = state.largest; old < size && !atomic_compare_exchange_weak(&state.largest, &old, size);)
        continue;
}

/* ---- One file ---- */

/* Folds the next blocks, which end by `end`. */
static int chunk_fold(uint64_t end)
{
    char path[JOURNAL_PATH_MAX], *records = state.chunk + CHUNK_SIZE;
    folder_name_file(path, state.current->writer.name);
    size_t size = MIN(end - state.offset, CHUNK_SIZE), done = 0;
    int error = file_read(path, state.chunk, size, state.offset);
    while (!error && done + sizeof(struct journal_block_header) <= size) {
        const struct journal_block_header *block = (const void *)(state.chunk + done);
        if (sizeof *block + block->size > size - done)
            break;
        bool is_sound = block->record_bytes <= WRITER_BLOCK_MAX && block_unpack(block, records);
        error = is_sound ? writer_fold(&state.writer, records, block->record_bytes) : EIO;
        done += sizeof *block + block->size;
    }
    state.offset += done;
    return error || done > 0 ? error : EIO;
}

/* The history's lock is held. */
static int file_replace(struct writer *writer)
{
    struct folded_file *file = &writer->file;
    int error = 0;
    while (!error && state.offset < file->committed.size)
        error = chunk_fold(file->committed.size);
    if (error || (error = fold_flush(state.writer.fold, NULL, 0)) ||
        (error = writer_commit(&state.writer, file->tail_start)) ||
        (error = folder_rename_file(state.writer.name, writer->name)))
        return error;
    space_return(file->claimed);
    *file = state.writer.file;
    struct fold_counts counts = fold_count(state.writer.fold);
    state.counts.copied += counts.copied;
    state.counts.for_gaps += counts.for_gaps;
    /* A fold must have seen a file from its start. One that has goes on, since the two files mean the same. */
    if (writer->records && !writer->fold) {
        fold_hand_over(state.writer.fold, writer);
        writer->fold = state.writer.fold;
        state.writer.fold = NULL;
    }
    return 0;
}

static int file_step(bool *is_done)
{
    if (state.offset == 0) {
        state.offset = sizeof(struct journal_folded_header);
        int error = writer_open(&state.writer, (struct journal_name){.suffix = JOURNAL_THINNED_SUFFIX},
                                WRITER_BLOCK_MAX, ceiling());
        return error ? error : writer_open_fold(&state.writer);
    }
    uint64_t end = history_size(state.current);
    if (end - state.offset > CHUNK_SIZE)
        return chunk_fold(end);
    *is_done = true;
    lock_acquire(&state.current->lock);
    int error = file_replace(&state.current->writer);
    lock_release(&state.current->lock);
    return error;
}

/* ---- Rounds ---- */

static bool round_begin(void)
{
    uint64_t total = 0;
    for (struct history *history = state.histories; history; history = history->next)
        total += history_size(history);
    if (total == 0 || (!state.chunk && !(state.chunk = memory_map(CHUNK_SIZE + WRITER_BLOCK_MAX))))
        return false;
    bool will_gain = stretches_have_thinned() || (state.foldable > total / 4 && !stretches_cover_all());
    if (!will_gain && !stretches_shrink(state.counts.copied, state.counts.for_gaps))
        return false;
    state.foldable = 0;
    state.counts = (struct fold_counts){0};
    state.current = state.histories;
    state.is_in_round = true;
    return true;
}

static void round_end(void)
{
    state.largest = 0;
    for (struct history *history = state.histories; history; history = history->next)
        largest_note(history_size(history));
    state.has_thinned = true;
    state.is_in_round = false;
}

/* False if there is nothing to do. */
static bool round_step(void)
{
    if (!process_recording || (!state.is_in_round && !round_begin()))
        return false;
    bool is_done = false;
    int error = file_step(&is_done);
    state.new_size = error || is_done ? 0 : state.writer.file.claimed;
    if (!error && !is_done)
        return true;

    struct fold_counts counts = state.writer.fold ? fold_count(state.writer.fold) : (struct fold_counts){0};
    writer_close(&state.writer);
    state.offset = 0;
    if (error)
        writer_delete(&state.writer);
    if (error == JOURNAL_STOP_AT_BUDGET && stretches_shrink(counts.copied, counts.for_gaps))
        return true;
    if (error && error != JOURNAL_STOP_AT_BUDGET)
        process_stop("thin its journal", error);
    if (!(state.current = state.current->next))
        round_end();
    return true;
}

void thinning_make_room(uint64_t size)
{
    if (!room_is_short(size, TO_GO_ON))
        return;
    lock_acquire(&state.lock);
    while (room_is_short(size, TO_GO_ON) && round_step())
        continue;
    lock_release(&state.lock);
}

void thinning_advance(struct history *history, uint64_t added, uint64_t foldable)
{
    uint64_t size = history_size(history);
    if (!history->is_listed && size > DISK_BLOCK) {
        history->is_listed = true;
        history->next = state.histories;
        while (!atomic_compare_exchange_weak(&state.histories, &history->next, history))
            continue;
    }
    largest_note(size);
    state.foldable += foldable;
    /* The old and the new file leave about half of the budget to each. */
    stretches_note_use(2.0 * (double)(added - foldable) / (double)space_budget());

    if ((state.is_in_round || room_is_short(0, TO_BEGIN)) && lock_try(&state.lock)) {
        for (uint64_t steps = 1 + added * PACE / CHUNK_SIZE; steps > 0; steps--)
            if ((!state.is_in_round && !room_is_short(0, TO_BEGIN)) || !round_step())
                break;
        lock_release(&state.lock);
    }
    thinning_make_room(0);
}
