#include "recorder/inject/mpi/collective.h"

struct volume {
    uint64_t sent;
    uint64_t received;
};

static uint64_t block_bytes(const struct blocks *blocks, int rank)
{
    /* A missing array leaves a count of 0 or no type, and is MPI's to complain about. */
    return bytes_count(blocks->counts ? blocks->counts[rank] : blocks->count,
                       blocks->types ? blocks->types[rank] : blocks->type);
}

/* The blocks of all ranks; `skipped` is a rank to leave out, or -1. */
static uint64_t blocks_bytes(const struct blocks *blocks, int size, int skipped)
{
    if (!blocks->counts)
        return block_bytes(blocks, 0) * (size - (skipped >= 0));
    uint64_t bytes = 0;
    for (int rank = 0; rank < size; rank++)
        bytes += rank == skipped ? 0 : block_bytes(blocks, rank);
    return bytes;
}

static struct volume collective_volume(const struct collective *call)
{
    int size, rank;
    mpi.Comm_size(call->comm, &size);
    mpi.Comm_rank(call->comm, &rank);
    bool in_place = call->in_place, is_root = rank == call->root;
    int skipped = in_place ? rank : -1, partners = size - in_place;
    /* In place, the arguments that describe the data to send mean nothing. */
    const struct blocks *send = in_place ? call->receive : call->send, *receive = call->receive;

    switch (call->flow) {
    case FLOW_FROM_ROOT:
        return (struct volume){is_root ? blocks_bytes(call->send, size, skipped) : 0,
                               in_place ? 0 : block_bytes(receive, rank)};
    case FLOW_TO_ROOT:
        return (struct volume){in_place ? 0 : block_bytes(send, rank),
                               is_root ? blocks_bytes(receive, size, skipped) : 0};
    case FLOW_SAME_TO_ALL:
        return (struct volume){block_bytes(send, rank) * partners, blocks_bytes(receive, size, skipped)};
    case FLOW_EACH_TO_EACH:
        return (struct volume){blocks_bytes(send, size, skipped), blocks_bytes(receive, size, skipped)};
    case FLOW_SPLIT_TO_ALL:
        return (struct volume){blocks_bytes(send, size, skipped), block_bytes(receive, rank) * partners};
    case FLOW_UPWARDS:
    case FLOW_ONLY_UPWARDS: {
        int own = call->flow == FLOW_UPWARDS && !in_place;
        uint64_t bytes = block_bytes(receive, rank);
        return (struct volume){bytes * (size - rank - 1 + own), bytes * (rank + own)};
    }
    case FLOW_NONE:
        break;
    }
    return (struct volume){0, 0};
}

void collective_note(struct journal *journal, const struct collective *call)
{
    struct volume volume = {0, 0};
    if (call->flow != FLOW_NONE && comm_is_intra(call->comm))
        volume = collective_volume(call);
    bool has_root = call->flow == FLOW_FROM_ROOT || call->flow == FLOW_TO_ROOT;
    JOURNAL_APPEND(journal, journal_collective, JOURNAL_COLLECTIVE, call->operation,
                   .root = has_root ? (uint32_t)call->root : OTF2_COLLECTIVE_ROOT_NONE, .comm = comm_encode(call->comm),
                   .sent = volume.sent, .received = volume.received);
}
