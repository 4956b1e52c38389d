! Compiled, never run. The comments are as in loop_shapes.c.
subroutine shape_nests(a, b, c, n, m, s)
  implicit none
  integer :: n, m, i, j
  real(8) :: a(n, m), b(n, m), c(n), s
  do j = 1, m ! loop rows
    do i = 1, n ! loop rows/columns
      a(i, j) = a(i, j) + 2 * b(i, j) ! in rows/columns
    end do
  end do
  do j = 1, m ! loop again
    s = s + 1

    do i = 1, n ! loop again/product
      ! Vectorised, this loop has no instruction with its own line.
      c(i) = c(i) * b(i, j)
      a(i, j) = a(i, j) + c(i) ! in again/product
    end do
  end do
  do while (s > 1) ! loop decay
    s = s / 3 + exp(-s) ! in decay
  end do
  a = a * b ! loop array
end subroutine
