#include "recorder/inject/mpi/communicator.h"

#include <errno.h>
#include <stdlib.h>

/* Returns false if a member belongs to another world. */
static bool group_translate(MPI_Group group, int size, int *ranks, int *world_ranks)
{
    MPI_Group world;
    mpi.Comm_group(MPI_COMM_WORLD, &world);
    for (int i = 0; i < size; i++)
        ranks[i] = i;
    mpi.Group_translate_ranks(group, size, ranks, world, world_ranks);
    mpi.Group_free(&world);

    for (int i = 0; i < size; i++)
        if (world_ranks[i] == MPI_UNDEFINED)
            return false;
    return true;
}

static uint32_t comm_define_group(MPI_Comm comm)
{
    int saved_errno = errno, size;
    MPI_Group group;
    mpi.Comm_group(comm, &group);
    mpi.Group_size(group, &size);

    uint32_t number = 0;
    int *ranks = calloc(size, 2 * sizeof *ranks);
    if (!ranks)
        core.stop("journal a communicator", ENOMEM);
    else if (group_translate(group, size, ranks, ranks + size))
        number = core.group_define(ranks + size, size);
    free(ranks);
    mpi.Group_free(&group);
    errno = saved_errno;
    return number;
}

void comm_creation_note(struct journal *journal, uint64_t comm)
{
    JOURNAL_APPEND(journal, journal_collective, JOURNAL_COLLECTIVE, OTF2_COLLECTIVE_OP_CREATE_HANDLE,
                   .root = OTF2_COLLECTIVE_ROOT_NONE, .comm = comm);
}

void comm_new_note(struct journal *journal, MPI_Comm parent, int tag, MPI_Comm created, MPI_Comm model)
{
    if (created == MPI_COMM_NULL)
        return;
    uint32_t group = comm_is_intra(model) ? comm_define_group(model) : 0;
    JOURNAL_APPEND(journal, journal_comm_new, JOURNAL_COMM_NEW, 0, .group = group, .tag = tag,
                   .parent = comm_encode(parent), .handle = comm_encode(created));
}

void comm_free_note(struct journal *journal, const MPI_Comm *comm)
{
    if (comm)
        JOURNAL_APPEND(journal, journal_object, JOURNAL_COMM_FREE, 0, .handle = comm_encode(*comm));
}
