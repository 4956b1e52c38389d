! Compiled, never run. The comments are as in loop_shapes.c.
subroutine shape_directives(a, b, n)
  implicit none
  integer :: n, i, j
  real(8) :: a(n, n), b(n, n)
  !$omp parallel
  !$omp do
  do j = 1, n ! loop first
    do i = 1, n ! loop first/one
      a(i, j) = a(i, j) * 2 ! in first/one
    end do
  end do
  !$omp end do nowait
  !$omp do
  do j = 1, n ! loop second
    do i = 1, n ! loop second/other
      b(i, j) = b(i, j) * 3 ! in second/other
    end do
  end do
  !$omp end parallel
end subroutine
