/* With -DLIBRARY, an MPI whose ABI has no back end. Without, a program that uses it. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Barrier(const char *comm);

#ifdef LIBRARY
int PMPI_Init(int *argc, char ***argv)
{
    return !argc || !argv;
}

int MPI_Init(int *argc, char ***argv) __attribute__((alias("PMPI_Init")));

int MPI_Barrier(const char *comm)
{
    printf("barrier on %s\n", comm);
    return 5;
}
#else
int main(int argc, char **argv)
{
    return MPI_Init(&argc, &argv) + MPI_Barrier("world");
}
#endif
