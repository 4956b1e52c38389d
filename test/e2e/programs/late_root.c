/* Two ranks whose blocks are too large to be buffered, so that the side that sends has to wait for the other. */
#include "scenario.h"

#include <unistd.h>

enum { BLOCK = 1 << 20, DELAY_MICROSECONDS = 500000 };

static char block[BLOCK], blocks[2 * BLOCK];

SCENARIO save_checkpoint(void)
{
    usleep(DELAY_MICROSECONDS);
}

SCENARIO load_table(void)
{
    usleep(DELAY_MICROSECONDS);
}

/* The late rank starts its delay only when the other is about to wait. */
static void be_late(int late_rank, void (*delay)(void))
{
    if (rank_in(WORLD) == late_rank) {
        MPI_Recv(NULL, 0, MPI_INT, 1 - late_rank, 0, WORLD, MPI_STATUS_IGNORE);
        delay();
    } else {
        MPI_Send(NULL, 0, MPI_INT, late_rank, 0, WORLD);
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(WORLD);
    be_late(0, save_checkpoint);
    MPI_Gather(block, BLOCK, MPI_CHAR, blocks, BLOCK, MPI_CHAR, 0, WORLD);
    be_late(1, load_table);
    MPI_Scatter(blocks, BLOCK, MPI_CHAR, block, BLOCK, MPI_CHAR, 0, WORLD);
    MPI_Finalize();
    return 0;
}
