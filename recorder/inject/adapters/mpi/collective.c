#include "recorder/inject/adapters/mpi/collective.h"

#include "recorder/inject/adapters/mpi/topology.h"

struct volume {
    uint64_t sent;
    uint64_t received;
};

static uint64_t block_bytes(const struct blocks *blocks, int rank)
{
    /* A missing array leaves a count of 0 or no type, and is MPI's to complain about. */
    MPI_Count count = blocks->large_counts ? blocks->large_counts[rank] : blocks->count;
    return bytes_count(blocks->counts ? blocks->counts[rank] : count,
                       blocks->types ? blocks->types[rank] : blocks->type);
}

/* The blocks of all ranks; `skipped` is a rank to leave out, or -1. */
static uint64_t blocks_bytes(const struct blocks *blocks, int size, int skipped)
{
    if (!blocks->counts && !blocks->large_counts)
        return block_bytes(blocks, 0) * (size - (skipped >= 0));
    uint64_t bytes = 0;
    for (int rank = 0; rank < size; rank++)
        bytes += rank == skipped ? 0 : block_bytes(blocks, rank);
    return bytes;
}

static struct volume volume_within_group(const struct collective *call)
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
    default:
        break;
    }
    return (struct volume){0, 0};
}

/* Data goes to and comes from the remote group only. */
static struct volume volume_between_groups(const struct collective *call)
{
    int size, remote_size, rank;
    mpi.Comm_size(call->comm, &size);
    mpi.Comm_remote_size(call->comm, &remote_size);
    mpi.Comm_rank(call->comm, &rank);
    bool is_root = call->root == MPI_ROOT, faces_root = !is_root && call->root != MPI_PROC_NULL;

    switch (call->flow) {
    case FLOW_FROM_ROOT:
        return (struct volume){is_root ? blocks_bytes(call->send, remote_size, -1) : 0,
                               faces_root ? block_bytes(call->receive, 0) : 0};
    case FLOW_TO_ROOT:
        return (struct volume){faces_root ? block_bytes(call->send, 0) : 0,
                               is_root ? blocks_bytes(call->receive, remote_size, -1) : 0};
    case FLOW_SAME_TO_ALL:
    case FLOW_EACH_TO_EACH:
        return (struct volume){blocks_bytes(call->send, remote_size, -1), blocks_bytes(call->receive, remote_size, -1)};
    case FLOW_SPLIT_TO_ALL:
        return (struct volume){blocks_bytes(call->send, size, -1), block_bytes(call->receive, rank) * remote_size};
    default:
        return (struct volume){0, 0};
    }
}

static struct volume volume_among_neighbours(const struct collective *call)
{
    struct topology topology = topology_describe(call->comm);
    struct volume volume = {0, 0};
    for (int edge = 0; edge < topology.out_degree; edge++)
        volume.sent += topology_has_edge(&topology, edge) ? block_bytes(call->send, edge) : 0;
    for (int edge = 0; edge < topology.in_degree; edge++)
        volume.received += topology_has_edge(&topology, edge) ? block_bytes(call->receive, edge) : 0;
    return volume;
}

static struct volume collective_volume(const struct collective *call)
{
    if (call->flow == FLOW_NONE || comm_is_null(call->comm))
        return (struct volume){0, 0};
    if (comm_is_inter(call->comm))
        return volume_between_groups(call);
    return call->flow == FLOW_NEIGHBOURS ? volume_among_neighbours(call) : volume_within_group(call);
}

static uint32_t collective_root(const struct collective *call)
{
    if (call->flow != FLOW_FROM_ROOT && call->flow != FLOW_TO_ROOT)
        return OTF2_COLLECTIVE_ROOT_NONE;
    if (call->root == MPI_ROOT)
        return OTF2_COLLECTIVE_ROOT_SELF;
    return call->root == MPI_PROC_NULL ? OTF2_COLLECTIVE_ROOT_THIS_GROUP : (uint32_t)call->root;
}

void collective_note(struct journal *journal, const struct collective *call)
{
    struct volume volume = collective_volume(call);
    manner_note(journal, call->mode, call->flow == FLOW_NEIGHBOURS);
    JOURNAL_APPEND(journal, journal_collective, JOURNAL_COLLECTIVE, call->operation, .root = collective_root(call),
                   .comm = comm_encode(call->comm), .sent = volume.sent, .received = volume.received);
}
