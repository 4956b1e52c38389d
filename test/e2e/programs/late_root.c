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

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(WORLD);
    if (rank_in(WORLD) == 0)
        save_checkpoint();
    MPI_Gather(block, BLOCK, MPI_CHAR, blocks, BLOCK, MPI_CHAR, 0, WORLD);
    if (rank_in(WORLD) == 1)
        load_table();
    MPI_Scatter(blocks, BLOCK, MPI_CHAR, block, BLOCK, MPI_CHAR, 0, WORLD);
    MPI_Finalize();
    return 0;
}
