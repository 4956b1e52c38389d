#include "common/channel_sum.h"
#include "recorder/format/io.h"
#include "recorder/inject/fold/mpi/state.h"

#include <otf2/OTF2_Events.h>

static uint64_t *sum_add(struct mpi_fold *mpi, uint8_t tag, uint64_t a, uint64_t b, uint64_t count, uint64_t sent,
                         uint64_t received)
{
    if (mpi->fold->phase != FOLD_SUMMING)
        return NULL;
    uint64_t *amounts = fold_sum(mpi->fold, mpi->fold->call.path, JOURNAL_GAP_COUNT, tag, a, b);
    amounts[0] += count;
    amounts[1] += sent;
    amounts[2] += received;
    return amounts;
}

/* By group where that is known, so that a communicator for each step makes no further sums. */
static uint64_t *sum_on(struct mpi_fold *mpi, const struct item *comm, uint32_t group, uint8_t tag, uint64_t key,
                        uint64_t sent, uint64_t received)
{
    if (comm->is_known)
        return sum_add(mpi, tag | JOURNAL_SUM_OF_GROUP, group, key, 1, sent, received);
    return sum_add(mpi, tag, comm->made.handle, key, 1, sent, received);
}

static uint32_t peers_group(const struct item *comm)
{
    return comm->made.remote_group ?: comm->made.group;
}

uint64_t *sum_message(struct mpi_fold *mpi, const struct item *comm, bool is_receive, int32_t peer, uint64_t bytes)
{
    return sum_on(mpi, comm, peers_group(comm), is_receive ? JOURNAL_SUM_RECEIVES : JOURNAL_SUM_SENDS,
                  (uint64_t)(uint32_t)peer << 8 | size_class(is_receive, bytes), is_receive ? 0 : bytes,
                  is_receive ? bytes : 0);
}

void route_make(struct mpi_fold *mpi, struct route *route, struct item *comm, bool is_receive, int32_t peer,
                int32_t tag, uint64_t bytes, uint64_t time)
{
    route->count =
        count_message(mpi, comm, is_receive ? JOURNAL_COUNT_RECEIVES : JOURNAL_COUNT_SENDS, peer, tag, 1, time);
    route->amounts = sum_message(mpi, comm, is_receive, peer, bytes);
    route->hash = tag_hash(tag);
    for (size_t i = 0; mpi->routed_sums != mpi->fold->sums.slots && i < ROUTES; i++)
        mpi->routes[i].comm = NULL;
    mpi->routed_sums = mpi->fold->sums.slots;
    route->comm = route->count && route->amounts ? comm : NULL;
}

void sum_collective(struct mpi_fold *mpi, const struct item *comm, uint8_t operation, bool is_among_neighbours,
                    uint64_t sent, uint64_t received)
{
    if (operation != OTF2_COLLECTIVE_OP_CREATE_HANDLE)
        sum_on(mpi, comm, is_among_neighbours && comm->made.sources ? comm->made.sources : peers_group(comm),
               JOURNAL_SUM_COLLECTIVES, operation << 8 | is_among_neighbours << 2 | (sent > 0) << 1 | (received > 0),
               sent, received);
}

void sum_access(struct mpi_fold *mpi, enum journal_access_kind kind, uint64_t sent, uint64_t received)
{
    sum_add(mpi, JOURNAL_SUM_ACCESSES, 0, kind << 8, 1, sent, received);
}

void sum_file(struct mpi_fold *mpi, uint64_t name, uint8_t operation, uint64_t count, uint64_t bytes)
{
    struct fold *fold = mpi->fold;
    if (fold->phase != FOLD_SUMMING)
        return;
    /* The sum goes where the call's time does, which is the first file's too. */
    struct journal_moment key = {journal_head_make(JOURNAL_ENTER, fold->call.variant, sizeof key),
                                 .site = fold->call.site};
    uint32_t path = fold_path_find(fold, fold_path(fold, fold->call.path)->parent, &key.head);
    uint64_t *amounts = fold_sum(fold, path, JOURNAL_GAP_COUNT, JOURNAL_SUM_FILE, name,
                                 operation << 8 | size_class(true, bytes - (bytes > 0)));
    amounts[JOURNAL_IO_SUM_CALLS] += count;
    amounts[JOURNAL_IO_SUM_TICKS] += mpi->has_completed ? 0 : fold->call.ticks;
    amounts[JOURNAL_IO_SUM_BYTES] += bytes;
}
