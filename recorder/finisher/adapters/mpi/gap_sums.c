/* A gap's operations and bytes by call path. */
#include "recorder/finisher/adapters/mpi/gaps.h"

/* The values of tracerec::counted in a tracerec::gap_traffic. */
enum { TRAFFIC_SENDS, TRAFFIC_RECEIVES, TRAFFIC_COLLECTIVES };

void gap_sums_survey(struct gap *gap)
{
    static const char *const kinds[UINT8_MAX + 1] = {[JOURNAL_COMPLETED_BARRIER] = "mpi_sync_collective",
                                                     [JOURNAL_COMPLETED_CREATION] = "mpi_mgmt_comm",
                                                     [JOURNAL_COMPLETED_COLLECTIVE] = "mpi_collective",
                                                     [JOURNAL_COMPLETED_FILE_COLLECTIVE] = "mpi_io_collective",
                                                     [JOURNAL_COMPLETED_FILE] = "mpi_io_individual"};
    for (struct gap_path *path = gap->paths; path < gap->paths + gap->path_count; path++)
        if (path->type == JOURNAL_PATH_CALL && path->key->head.detail)
            path->kind = kinds[path->key->head.detail];
}

/* Of the ranks that a communicator's peers are among. Empty if they are not known. */
struct peers {
    const struct journal_rank_run *runs;
    uint32_t run_count;
    struct journal_rank_run only;
};

static void peers_find(struct peers *peers, const struct mpi_state *state, const struct journal_gap_sum *sum)
{
    OTF2_CommRef comm =
        sum->tag & JOURNAL_SUM_OF_GROUP ? OTF2_UNDEFINED_COMM : comm_handles_find_latest(&state->comms, sum->key[0]);
    const struct journal_group *group =
        mpi_group(state, sum->tag & JOURNAL_SUM_OF_GROUP ? sum->key[0] : comm_peers_group(state, comm));
    *peers = group ? (struct peers){group->runs, group->run_count, {0}} : (struct peers){0};
    if (comm == COMM_WORLD || comm == COMM_SELF)
        *peers =
            (struct peers){&peers->only, 1,
                           comm == COMM_SELF ? (struct journal_rank_run){state->rank->number, 0, 1}
                                             : (struct journal_rank_run){0, 1, comms_world_size(state->comms.comms)}};
}

static void traffic_write(struct location *location, uint8_t operation, uint64_t count, uint64_t bytes)
{
    OTF2_AttributeList_AddUint8(location->attributes, ATTRIBUTE_COUNTED, operation);
    OTF2_AttributeList_AddUint64(location->attributes, ATTRIBUTE_BYTES, bytes);
    OTF2_EvtWriter_ParameterUnsignedInt(location->writer, location->attributes, location->time, PARAMETER_GAP_TRAFFIC,
                                        count);
}

static void messages_write(struct thread *thread, const struct peers *peers, const struct journal_gap_sum *sum,
                           bool are_sends)
{
    static const char *const counts[2][2] = {{"syncs_recv", "comms_recv"}, {"syncs_send", "comms_send"}};
    uint64_t bytes = sum->amounts[are_sends ? 1 : 2], peer = sum->key[1] >> 8;
    gap_write_sum(thread, counts[are_sends][bytes > 0], sum->amounts[0]);
    gap_write_sum(thread, are_sends ? "bytes_sent" : "bytes_rcvd", bytes);
    for (const struct journal_rank_run *run = peers->runs; run < peers->runs + peers->run_count; peer -= run++->count) {
        if (peer < (uint32_t)run->count) {
            OTF2_AttributeList_AddUint32(thread->location.attributes, ATTRIBUTE_PEER, run->first + peer * run->stride);
            traffic_write(&thread->location, are_sends ? TRAFFIC_SENDS : TRAFFIC_RECEIVES, sum->amounts[0], bytes);
            return;
        }
    }
}

static void collectives_write(struct thread *thread, const struct peers *peers, const struct journal_gap_sum *sum)
{
    static const char *const counts[2][2] = {{"syncs_coll", "comms_cdst"}, {"comms_csrc", "comms_cxch"}};
    uint64_t sent = sum->amounts[1], received = sum->amounts[2], partners = 0;
    gap_write_sum(thread, counts[sent > 0][received > 0], sum->amounts[0]);
    gap_write_sum(thread, "bytes_cout", sent);
    gap_write_sum(thread, "bytes_cin", received);
    for (uint32_t i = 0; i < peers->run_count; i++)
        partners += (uint32_t)peers->runs[i].count;
    /* Data flows one way only at the ranks that are not the root. */
    if (sent || received)
        traffic_write(&thread->location, TRAFFIC_COLLECTIVES, sum->amounts[0],
                      MAX(sent, received) / (sent && received ? MAX(partners, 1) : 1));
}

static void accesses_write(struct thread *thread, const struct journal_gap_sum *sum)
{
    uint64_t kind = sum->key[1] >> 8;
    gap_write_sum(thread,
                  kind == JOURNAL_PUT   ? "comms_rma_puts"
                  : kind == JOURNAL_GET ? "comms_rma_gets"
                                        : "comms_rma_atomics",
                  sum->amounts[0]);
    gap_write_sum(thread, "bytes_put", sum->amounts[1]);
    gap_write_sum(thread, "bytes_get", sum->amounts[2]);
}

static void file_write(struct mpi_state *state, struct thread *thread, const struct gap_path *path,
                       const struct journal_gap_sum *sum)
{
    OTF2_IoHandleRef file = file_name_define(state, sum->key[0]);
    if (file != OTF2_UNDEFINED_IO_HANDLE)
        OTF2_AttributeList_AddIoHandleRef(thread->location.attributes, ATTRIBUTE_FILE, file);
    gap_write_file(thread, path, sum->key[1] >> 8, sum->amounts);
}

void gap_sum_write(struct mpi_state *state, struct thread *thread, const struct gap_path *path,
                   const struct journal_gap_sum *sum)
{
    uint8_t tag = sum->tag & ~JOURNAL_SUM_OF_GROUP;
    struct peers peers;
    peers_find(&peers, state, sum);
    if ((sum->tag & JOURNAL_SUM_OF_GROUP) && sum->key[0] == 0)
        state->rank->losses[LOSS_UNKNOWN_COMM] += sum->amounts[0];
    else if (tag <= JOURNAL_SUM_RECEIVES)
        messages_write(thread, &peers, sum, tag == JOURNAL_SUM_SENDS);
    else if (tag == JOURNAL_SUM_COLLECTIVES)
        collectives_write(thread, &peers, sum);
    else if (tag == JOURNAL_SUM_ACCESSES)
        accesses_write(thread, sum);
    else if (tag == JOURNAL_SUM_FILE)
        file_write(state, thread, path, sum);
}

void gap_sum_foreign_use(struct mpi_state *state, struct gap *gap, const struct transfer *transfer,
                         const struct journal_gap_use *use)
{
    uint8_t kind = use->head.detail;
    bool completes = (kind == JOURNAL_COMPLETE || kind == JOURNAL_USE_RECEIVE_MESSAGE) && transfer->active &&
                     use->outcome == JOURNAL_DONE;
    struct journal_gap_sum sum = {.head.detail = JOURNAL_GAP_COUNT, .amounts = {1}};
    if (kind == JOURNAL_START && transfer->kind == REQUEST_SEND) {
        sum.key[1] = (uint64_t)(uint32_t)transfer->peer << 8;
        sum.amounts[1] = transfer->bytes;
    } else if (completes && transfer->kind == REQUEST_RECEIVE) {
        sum.tag = JOURNAL_SUM_RECEIVES;
        sum.key[1] = (uint64_t)(uint32_t)(transfer->exchanging ? transfer->peer : use->peer) << 8;
        sum.amounts[2] = transfer->exchanging ? transfer->bytes : use->bytes;
    } else if (completes && transfer->kind == REQUEST_COLLECTIVE &&
               transfer->collective.head.detail != OTF2_COLLECTIVE_OP_CREATE_HANDLE) {
        sum.tag = JOURNAL_SUM_COLLECTIVES;
        sum.amounts[1] = transfer->collective.sent;
        sum.amounts[2] = transfer->collective.received;
    } else {
        return;
    }
    uint32_t group = comm_peers_group(state, transfer->comm);
    sum.tag |= group ? JOURNAL_SUM_OF_GROUP : 0;
    sum.key[0] = group ? group : transfer->comm == COMM_SELF ? JOURNAL_COMM_SELF : JOURNAL_COMM_WORLD;
    if (use->path >= gap->path_count)
        return;
    struct gap_path *path = &gap->paths[use->path];
    path->sums = path->sums ? path->sums : g_array_new(FALSE, FALSE, sizeof sum);
    g_array_append_val(path->sums, sum);
}
