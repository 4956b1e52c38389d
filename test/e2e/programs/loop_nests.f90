! As loop_nests.c.
subroutine relax(field, sweeps, n, spent)
  implicit none
  integer :: sweeps, n, i, j
  real(8) :: field(n), spent(2), start, middle, finish
  call cpu_time(start)
  do j = 1, 8 * sweeps ! first outer
    do i = 2, n ! first inner
      field(i) = 0.5d0 * field(i - 1) + 1d-4 * j
    end do
  end do
  call cpu_time(middle)
  do j = 1, sweeps ! second outer
    do i = 1, n ! second inner
      field(i) = exp(-field(i))
    end do
  end do
  call cpu_time(finish)
  spent = spent + [middle - start, finish - middle]
end subroutine

program nests
  use mpi
  implicit none
  integer :: error
  real(8) :: field(1000) = 0, spent(2) = 0
  call MPI_Init(error)
  do while (sum(spent) < 0.6)
    call relax(field, 1000 + error, size(field) - error, spent)
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end do
  print *, spent
  call MPI_Finalize(error)
end program
