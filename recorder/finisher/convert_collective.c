/* Collectives, and the calls that create communicators. */
#include "recorder/finisher/convert_mpi.h"

static const struct journal_group *state_group(const struct mpi_state *state, uint32_t number)
{
    const GPtrArray *groups = state->process->groups;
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
    call->transfer.collective = collective;
    call->transfer.resource = call->among_neighbours ? sources_define(state, comm) : OTF2_UNDEFINED_GROUP;
    if (call->mode == JOURNAL_IMMEDIATE) {
        transfer_start(&call->transfer, &state->transfers, location);
    } else if (call->mode == JOURNAL_BLOCKING) {
        call->subject = &collective->head;
        OTF2_EvtWriter_MpiCollectiveBegin(location->writer, NULL, location->time);
    }
}

void collective_take_comm(struct mpi_call *call, struct mpi_state *state, const struct journal_comm_new *created)
{
    call->comm = comm_handles_create(&state->comms, created, state_group(state, created->group),
                                     state_group(state, created->remote_group));
    if (call->transfer.collective && call->transfer.collective->comm == JOURNAL_COMM_NONE)
        call->transfer.comm = call->comm;
}

void collective_take_sources(const struct mpi_call *call, struct mpi_state *state,
                             const struct journal_sources *sources)
{
    g_hash_table_insert(state->sources, GUINT_TO_POINTER(call->comm), (void *)state_group(state, sources->group));
}
