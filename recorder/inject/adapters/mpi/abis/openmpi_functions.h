/*
 * The functions whose arguments we record, and that only some versions of Open MPI declare. With these, a back end that
 * was built on version 4 serves version 5, and the other way round.
 */
#pragma once

#include <mpi.h>

/* It needs the types of mpi.h. Version 4 has its persistent collectives here. */
#include <mpi-ext.h>

#if OMPI_MAJOR_VERSION < 5
#define PERSISTENT(name, ...) int PMPI_##name##_init(__VA_ARGS__, MPI_Info, MPI_Request *)

int PMPI_Isendrecv(const void *, int, MPI_Datatype, int, int, void *, int, MPI_Datatype, int, int, MPI_Comm,
                   MPI_Request *);
int PMPI_Isendrecv_replace(void *, int, MPI_Datatype, int, int, int, int, MPI_Comm, MPI_Request *);
int PMPI_Psend_init(const void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request *);
int PMPI_Precv_init(void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request *);
int PMPI_Pready(int, MPI_Request);
int PMPI_Pready_range(int, int, MPI_Request);
int PMPI_Pready_list(int, int *, MPI_Request);
int PMPI_Parrived(MPI_Request, int, int *);
int PMPI_Comm_idup_with_info(MPI_Comm, MPI_Info, MPI_Comm *, MPI_Request *);
int PMPI_Comm_create_from_group(MPI_Group, const char *, MPI_Info, MPI_Errhandler, MPI_Comm *);
int PMPI_Intercomm_create_from_groups(MPI_Group, int, MPI_Group, int, const char *, MPI_Info, MPI_Errhandler,
                                      MPI_Comm *);
/* These are only timed. Left unknown, they would be reported as if they could wait. */
int PMPI_Info_get_string(MPI_Info, const char *, int *, char *, int *);
int PMPI_Info_create_env(int, char **, MPI_Info *);
#else
#define PERSISTENT(name, ...) int PMPIX_##name##_init(__VA_ARGS__, MPI_Info, MPI_Request *)
#endif

#define OUT const void *, int, MPI_Datatype
#define OUT_V const void *, const int *, const int *, MPI_Datatype
#define IN void *, int, MPI_Datatype
#define IN_V void *, const int *, const int *, MPI_Datatype
#define REDUCTION const void *, void *, int, MPI_Datatype, MPI_Op

PERSISTENT(Barrier, MPI_Comm);
PERSISTENT(Bcast, IN, int, MPI_Comm);
PERSISTENT(Scatter, OUT, IN, int, MPI_Comm);
PERSISTENT(Scatterv, OUT_V, IN, int, MPI_Comm);
PERSISTENT(Gather, OUT, IN, int, MPI_Comm);
PERSISTENT(Gatherv, OUT, IN_V, int, MPI_Comm);
PERSISTENT(Reduce, REDUCTION, int, MPI_Comm);
PERSISTENT(Allreduce, REDUCTION, MPI_Comm);
PERSISTENT(Allgather, OUT, IN, MPI_Comm);
PERSISTENT(Allgatherv, OUT, IN_V, MPI_Comm);
PERSISTENT(Alltoall, OUT, IN, MPI_Comm);
PERSISTENT(Alltoallv, OUT_V, IN_V, MPI_Comm);
PERSISTENT(Alltoallw, const void *, const int *, const int *, const MPI_Datatype *, void *, const int *, const int *,
           const MPI_Datatype *, MPI_Comm);
PERSISTENT(Reduce_scatter, const void *, void *, const int *, MPI_Datatype, MPI_Op, MPI_Comm);
PERSISTENT(Reduce_scatter_block, REDUCTION, MPI_Comm);
PERSISTENT(Scan, REDUCTION, MPI_Comm);
PERSISTENT(Exscan, REDUCTION, MPI_Comm);
PERSISTENT(Neighbor_allgather, OUT, IN, MPI_Comm);
PERSISTENT(Neighbor_allgatherv, OUT, IN_V, MPI_Comm);
PERSISTENT(Neighbor_alltoall, OUT, IN, MPI_Comm);
PERSISTENT(Neighbor_alltoallv, OUT_V, IN_V, MPI_Comm);
PERSISTENT(Neighbor_alltoallw, const void *, const int *, const MPI_Aint *, const MPI_Datatype *, void *, const int *,
           const MPI_Aint *, const MPI_Datatype *, MPI_Comm);

#undef PERSISTENT
#undef OUT
#undef OUT_V
#undef IN
#undef IN_V
#undef REDUCTION
