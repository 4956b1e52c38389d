#include "recorder/inject/adapters/mpi/group.h"

#include <errno.h>
#include <stdlib.h>

struct ranks ranks_allocate(int count)
{
    int saved_errno = errno;
    int *items = calloc((size_t)count + 1, sizeof *items);
    errno = saved_errno;
    if (!items)
        core.stop("journal a group", ENOMEM);
    return (struct ranks){items, items ? count : 0};
}

struct ranks ranks_of_group(MPI_Group group)
{
    int size = 0;
    mpi.Group_size(group, &size);
    struct ranks ranks = ranks_allocate(size);
    for (int i = 0; i < ranks.count; i++)
        ranks.items[i] = i;
    return ranks;
}

bool ranks_translate(struct ranks *ranks, MPI_Group group)
{
    struct ranks translated = ranks_allocate(ranks->count);
    bool within_world = ranks->items && translated.items;
    if (within_world && ranks->count > 0) {
        int saved_errno = errno;
        MPI_Group world;
        mpi.Comm_group(MPI_COMM_WORLD, &world);
        mpi.Group_translate_ranks(group, ranks->count, ranks->items, world, translated.items);
        mpi.Group_free(&world);
        errno = saved_errno;
    }
    for (int i = 0; i < translated.count; i++)
        within_world &= translated.items[i] != MPI_UNDEFINED;
    ranks_free(ranks);
    *ranks = translated;
    return within_world;
}

void ranks_free(struct ranks *ranks)
{
    int saved_errno = errno;
    free(ranks->items);
    errno = saved_errno;
}
