/* Policy for MPI_Init and MPI_Finalize: which job this process belongs to, and as which rank. */
#include "recorder/inject/adapters/mpi/call.h"

bool world_is_open;

static atomic_bool is_accounted_for;

void world_announce(void)
{
    is_accounted_for = true;
    core.world_announce();
}

static void library_describe(void)
{
    /* The longest that any ABI allows, and too much for a small stack. */
    static char version[8192];
    _Static_assert(sizeof version >= MPI_MAX_LIBRARY_VERSION_STRING, "");
    if (mpi.Get_library_version && mpi.Get_library_version(version, &(int){0}) == MPI_SUCCESS)
        core.describe(JOURNAL_DESCRIBES_MPI, version);
}

void world_open(void)
{
    int rank, size;
    mpi.Comm_rank(MPI_COMM_WORLD, &rank);
    mpi.Comm_size(MPI_COMM_WORLD, &size);
    library_describe();
    core.world_define(rank, size);
    world_is_open = true;
}

struct journal *world_note_closed(void)
{
    if (!is_accounted_for && !atomic_exchange(&is_accounted_for, true))
        core.note_unseen(JOURNAL_UNSEEN_SENTENCE, 0,
                         "MPI calls were made without an MPI_Init that the recorder saw, as with sessions. They were "
                         "not recorded, and count as computation");
    return NULL;
}
