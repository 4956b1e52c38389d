! Two ranks, of which the first sends a second late. -DBINDING= picks mpif.h (77), mpi (90) or mpi_f08 (2008).
#if BINDING == 2008
#define USE_MPI use mpi_f08
#define HANDLE(kind) type(kind)
#elif BINDING == 90
#define USE_MPI use mpi
#define HANDLE(kind) integer
#else
#define USE_MPI use mpi_header
#define HANDLE(kind) integer
module mpi_header
  include 'mpif.h'
end module
#endif

module halo_mod
  USE_MPI
  implicit none
  integer :: rank, error
contains
  subroutine exchange()
    integer :: cells(4)
    cells = rank
    call MPI_Barrier(MPI_COMM_WORLD, error)
    if (rank == 0) then
      call sleep(1)
      call MPI_Send(cells, 4, MPI_INTEGER, 1, 7, MPI_COMM_WORLD, error)
    else
      call receive()
    end if
  contains
    subroutine receive()
      call MPI_Recv(cells, 4, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
      if (any(cells /= 0)) error stop 'wrong message'
    end subroutine
  end subroutine

  ! Small sends may share one handle, and the binding keeps C's handles in variables of its own.
  subroutine overlap()
    HANDLE(MPI_Request) :: requests(6)
    integer, asynchronous :: sent(3), received(3)
    integer :: i
    sent = rank
    do i = 1, 3
      call MPI_Irecv(received(i), 1, MPI_INTEGER, 1 - rank, i, MPI_COMM_WORLD, requests(i), error)
      call MPI_Isend(sent(i), 1, MPI_INTEGER, 1 - rank, i, MPI_COMM_WORLD, requests(3 + i), error)
    end do
    call MPI_Wait(requests(6), MPI_STATUS_IGNORE, error)
    call MPI_Waitall(5, requests, MPI_STATUSES_IGNORE, error)
    if (any(received /= 1 - rank)) error stop 'wrong messages'
  end subroutine
end module

! The bindings ask for the communicator's size here, and MPICH's mpi_f08 makes a datatype for the array section.
subroutine collect()
  use halo_mod
  implicit none
  integer :: cells(8), counts(2), offsets(2)
  cells = rank
  counts = 1
  offsets = [0, 1]
  call MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, cells, counts, offsets, MPI_INTEGER, MPI_COMM_WORLD, error)
  if (any(cells(1:2) /= [0, 1])) error stop 'wrong gather'
  call MPI_Bcast(cells(1:8:2), 4, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
end subroutine

program late_sender
  use halo_mod
  implicit none
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call exchange()
  call overlap()
  call collect()
  call make_type()
  call MPI_Finalize(error)
contains
  subroutine make_type()
    HANDLE(MPI_Datatype) :: pair
    call MPI_Type_contiguous(2, MPI_INTEGER, pair, error)
    call MPI_Type_commit(pair, error)
    call MPI_Type_free(pair, error)
  end subroutine
end program
