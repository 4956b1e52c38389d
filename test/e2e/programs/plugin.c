/* Built several times with different names for STEP, which all get the same addresses. */
#include <mpi.h>

#ifndef STEP
#define STEP step
#endif

void STEP(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

void plugin_init(void)
{
    MPI_Init(NULL, NULL);
}

void plugin_run(void)
{
    STEP();
}

void plugin_finalize(void)
{
    MPI_Finalize();
}
