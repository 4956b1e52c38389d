#include "recorder/inject/fold/mpi/state.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>

enum { CHUNK_ITEMS = 128, CHUNK_SIZE = CHUNK_ITEMS * sizeof(struct item) };

/* Enough for what is under way at a gap's edges. More would grow with the gap, in a program that hands over all. */
enum { FOREIGN_MAX = 256 };

/* The first item of a chunk leads to the next chunk. */
struct item *item_new_slowly(struct mpi_fold *mpi)
{
    struct item *chunk = memory_map(CHUNK_SIZE);
    if (!chunk) {
        mpi->fold->error = mpi->fold->error ?: ENOMEM;
        mpi->spare.sibling = NULL;
        return &mpi->spare;
    }
    chunk->sibling = mpi->chunks;
    mpi->chunks = chunk;
    for (size_t i = 1; i + 1 < CHUNK_ITEMS; i++)
        chunk[i].sibling = &chunk[i + 1];
    return &chunk[1];
}

bool foreign_fits(struct mpi_fold *mpi)
{
    mpi->foreign += mpi->foreign <= FOREIGN_MAX;
    return mpi->foreign <= FOREIGN_MAX;
}

void items_write(struct mpi_fold *mpi)
{
    for (struct item *item = mpi->list.next; item != &mpi->list; item = item->next) {
        if (item->moment.head.kind == JOURNAL_GAP_USE && item->object)
            request_uncount(mpi, item->object);
        else if (item->moment.head.kind == JOURNAL_GAP_REQUEST && item->request.mode != JOURNAL_PERSISTENT)
            request_uncount(mpi, item);
    }
    for (struct item *item = mpi->list.next; item != &mpi->list; item = item->next) {
        struct journal_gap_use use = item->use;
        if (use.head.kind == JOURNAL_GAP_USE) {
            use.path = fold_path(mpi->fold, use.path)->number;
            fold_write(mpi->fold, &use.head);
        } else if (use.head.kind != JOURNAL_GAP_COUNT || item->count.count > 0) {
            fold_write(mpi->fold, &item->moment.head);
        }
    }
    /* Backwards, so that an object is still listed, and so held by its counts, when those who refer to it let go. */
    while (mpi->list.previous != &mpi->list) {
        struct item *item = mpi->list.previous, *object = item->object;
        item_unlist(item);
        uint8_t kind = item->moment.head.kind;
        if (kind == JOURNAL_GAP_USE && object)
            object->start = NULL;
        if (kind == JOURNAL_GAP_COUNT && object)
            object_forget_count(mpi, object);
        if (kind == JOURNAL_GAP_USE || kind == JOURNAL_GAP_COUNT || (kind == JOURNAL_GAP_REQUEST && !item->is_known)) {
            if (kind == JOURNAL_GAP_REQUEST && object)
                object_unreference(mpi, object);
            item_free(mpi, item);
        } else if (kind == JOURNAL_GAP_OBJECT) {
            item->object = NULL;
            object_unreference(mpi, object);
            object_unreference(mpi, item);
        }
    }
    fold_table_clear(&mpi->counts);
    mpi->foreign = 0;
    mpi->routed_sums = NULL;
}

void items_close(struct mpi_fold *mpi)
{
    for (struct item *chunk; (chunk = mpi->chunks); memory_unmap(chunk, CHUNK_SIZE))
        mpi->chunks = chunk->sibling;
}
