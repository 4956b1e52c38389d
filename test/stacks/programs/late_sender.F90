! Rank 0 sleeps for a second before it sends to rank 1. MODULE is mpi or mpi_f08.
program late_sender
    use MODULE
    implicit none
    integer :: rank, answer, error

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    if (rank == 0) then
        call sleep(1)
        answer = 42
        call MPI_Send(answer, 1, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
    else
        call MPI_Recv(answer, 1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
        print '(i0)', answer
    end if
    call MPI_Finalize(error)
end program
