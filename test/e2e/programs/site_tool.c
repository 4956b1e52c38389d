/* A profiler that a site links into every program. Like Darshan, it also takes the names PMPI_X, for Fortran's sake. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static int barrier_count;

int MPI_Init(int *argc, char ***argv)
{
    return REAL(PMPI_Init)(argc, argv);
}

int MPI_Barrier(MPI_Comm comm)
{
    barrier_count++;
    return REAL(PMPI_Barrier)(comm);
}

int MPI_Finalize(void)
{
    printf("the tool saw %d barriers\n", barrier_count);
    return REAL(PMPI_Finalize)();
}

__typeof__(MPI_Init) PMPI_Init __attribute__((alias("MPI_Init")));
__typeof__(MPI_Barrier) PMPI_Barrier __attribute__((alias("MPI_Barrier")));
__typeof__(MPI_Finalize) PMPI_Finalize __attribute__((alias("MPI_Finalize")));
