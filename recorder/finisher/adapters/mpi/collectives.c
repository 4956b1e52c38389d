/* Collectives, and the calls that create communicators. */
#include "recorder/finisher/adapters/mpi/calls.h"

const struct journal_group *mpi_group(const struct mpi_state *state, uint32_t number)
{
    const GPtrArray *groups = state->rank->process->groups;
    return number - 1 < groups->len ? groups->pdata[number - 1] : NULL;
}

static bool call_creates_known_comm(const struct mpi_call *call)
{
    const struct journal_head *result = call->first_result;
    return result && result->kind == JOURNAL_COMM_NEW && ((const struct journal_comm_new *)result)->group != 0;
}

static OTF2_GroupRef sources_define(struct mpi_state *state, OTF2_CommRef comm)
{
    const struct journal_group *group = g_hash_table_lookup(state->sources, GUINT_TO_POINTER(comm));
    return group ? comms_define_group(state->comms.comms, group->runs, group->run_count) : OTF2_UNDEFINED_GROUP;
}

/* Scalasca aborts on a blocking operation that creates a communicator, and skips the records of a non-blocking one. */
static bool is_written_as_request(const struct mpi_call *call, const struct location *location)
{
    return location->enter_leave && call->transfer.collective.head.detail == OTF2_COLLECTIVE_OP_CREATE_HANDLE;
}

void collective_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                      const struct journal_collective *collective)
{
    bool among_members = collective->comm == JOURNAL_COMM_NONE;
    OTF2_CommRef comm = among_members ? OTF2_UNDEFINED_COMM : mpi_call_find_comm(call, state, collective->comm);
    call->transfer.persistent = call->mode == JOURNAL_PERSISTENT;
    if (call->ending == CALL_IS_CUT_OFF) {
        if (call->mode == JOURNAL_BLOCKING)
            mpi_call_await_members(call, state, location, comm);
        return;
    }
    if (among_members ? !call_creates_known_comm(call) : comm == OTF2_UNDEFINED_COMM)
        return;

    call->transfer.kind = REQUEST_COLLECTIVE;
    call->transfer.comm = comm;
    call->transfer.collective = *collective;
    call->transfer.resource = call->among_neighbours ? sources_define(state, comm) : OTF2_UNDEFINED_GROUP;
    if (call->mode == JOURNAL_IMMEDIATE) {
        transfer_start(&call->transfer, &state->transfers, location);
    } else if (call->mode == JOURNAL_BLOCKING) {
        call->subject = &collective->head;
        call->begin_time = location->time;
        if (!is_written_as_request(call, location))
            OTF2_EvtWriter_MpiCollectiveBegin(location->writer, NULL, location->time);
    }
}

/* Whether every member needs every other's entry. All members come to the same answer. */
static bool call_is_sync_point(const struct mpi_call *call)
{
    const struct journal_collective *collective = &call->transfer.collective;
    switch (collective->head.detail) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return true;
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLREDUCE:
    case OTF2_COLLECTIVE_OP_ALLTOALL:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
        return collective->received > 0 && !call->among_neighbours;
    default:
        return false;
    }
}

void collective_end(const struct mpi_call *call, struct mpi_state *state, struct location *location)
{
    struct transfer transfer = call->transfer;
    if (!is_written_as_request(call, location)) {
        transfers_count_collectives(&state->transfers, transfer.comm, 1);
        transfer_write_collective_end(&transfer, &state->transfers, location);
    } else if (transfer.comm != OTF2_UNDEFINED_COMM) {
        transfer_start(&transfer, &state->transfers, location);
        transfer_complete(&transfer, &state->transfers, location, &(struct journal_status){0});
    }
    OTF2_CommRef comm = call->transfer.comm;
    if (!state->sync_points || comm == COMM_SELF || !call_is_sync_point(call) ||
        comms_is_inter(state->comms.comms, comm) || call->begin_time < state->collectives_until)
        return;
    uint32_t ordinal = transfers_count_collectives(&state->transfers, comm, 0);
    sync_points_add(state->sync_points, state->rank->process->host, comms_digest(state->comms.comms, comm), ordinal,
                    (struct sync_point_times){(int64_t)call->begin_time, (int64_t)location->time});
}

OTF2_CommRef comm_create(struct mpi_state *state, const struct journal_comm_new *created, struct creation creation)
{
    OTF2_CommRef comm = comm_handles_create(&state->comms, created, mpi_group(state, created->group),
                                            mpi_group(state, created->remote_group), creation);
    if (comm != OTF2_UNDEFINED_COMM)
        g_hash_table_insert(state->peer_groups, GUINT_TO_POINTER(comm),
                            GUINT_TO_POINTER(created->remote_group ? created->remote_group : created->group));
    return comm;
}

uint32_t comm_peers_group(const struct mpi_state *state, OTF2_CommRef comm)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(state->peer_groups, GUINT_TO_POINTER(comm)));
}

void collective_take_comm(struct mpi_call *call, struct mpi_state *state, struct location *location,
                          const struct journal_comm_new *created)
{
    call->comm = comm_create(state, created, mpi_creation(state, location->time, created->handle));
    if (call->transfer.collective.head.kind && call->transfer.collective.comm == JOURNAL_COMM_NONE)
        call->transfer.comm = call->comm;
}

void collective_take_sources(const struct mpi_call *call, struct mpi_state *state,
                             const struct journal_sources *sources)
{
    g_hash_table_insert(state->sources, GUINT_TO_POINTER(call->comm), (void *)mpi_group(state, sources->group));
}
