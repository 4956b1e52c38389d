#include "recorder/inject/adapters/mpi/communicator.h"

#include "recorder/inject/adapters/mpi/group.h"
#include "recorder/inject/adapters/mpi/topology.h"

/* `get_group` is the query for the local group or for the remote one. Returns 0 if it is not all in this world. */
static uint32_t comm_define_group(MPI_Comm comm, int (*get_group)(MPI_Comm, MPI_Group *))
{
    MPI_Group group;
    get_group(comm, &group);
    struct ranks members = ranks_of_group(group);
    uint32_t number = ranks_translate(&members, group) ? core.group_define(members.items, members.count) : 0;
    ranks_free(&members);
    mpi.Group_free(&group);
    return number;
}

static void comm_sources_note(struct journal *journal, MPI_Comm comm)
{
    struct topology topology = topology_describe(comm);
    if (topology.kind == MPI_UNDEFINED)
        return;
    MPI_Group group;
    mpi.Comm_group(comm, &group);
    struct ranks sources = topology_list_sources(&topology);
    if (ranks_translate(&sources, group)) {
        uint32_t number = core.group_define(sources.items, sources.count);
        JOURNAL_APPEND(journal, journal_sources, JOURNAL_SOURCES, 0, .group = number);
    }
    ranks_free(&sources);
    mpi.Group_free(&group);
}

void comm_creation_note(struct journal *journal, uint64_t comm)
{
    JOURNAL_APPEND(journal, journal_collective, JOURNAL_COLLECTIVE, OTF2_COLLECTIVE_OP_CREATE_HANDLE,
                   .root = OTF2_COLLECTIVE_ROOT_NONE, .comm = comm);
}

void comm_new_note(struct journal *journal, uint64_t parent, int tag, MPI_Comm created, MPI_Comm model)
{
    if (created == MPI_COMM_NULL)
        return;
    bool is_inter = comm_is_inter(model);
    uint32_t remote_group = is_inter ? comm_define_group(model, mpi.Comm_remote_group) : 0;
    uint32_t group = is_inter && !remote_group ? 0 : comm_define_group(model, mpi.Comm_group);
    JOURNAL_APPEND(journal, journal_comm_new, JOURNAL_COMM_NEW, 0, .group = group, .tag = tag,
                   .remote_group = remote_group, .parent = parent, .handle = comm_encode(created));
    if (group && !is_inter)
        comm_sources_note(journal, model);
}

void comm_free_note(struct journal *journal, const MPI_Comm *comm)
{
    if (comm)
        object_note(journal, JOURNAL_COMM_FREE, comm_encode(*comm));
}
