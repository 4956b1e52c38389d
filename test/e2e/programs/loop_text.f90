! Compiled, never run. Only the text tells where these loops start. The comments are as in loop_shapes.c.
subroutine shape_hidden(a, b, c, n, s)
  implicit none
  integer :: n, i, j
  real(8) :: a(1024), b(1024), c(n, n), s
  if (s > 0) then
    do i = 1, 1024 ! loop fixed
      a(i) = a(i) + b(i) ! in fixed
    end do
  end if
  do ! loop endless
    s = s * 3 + exp(-s) ! in endless
    if (s > 1000) exit
  end do
  do j = 1, n ! loop steps
    !$omp parallel do schedule(dynamic, 100)
    do i = 1, n ! loop shared
      a(i) = a(i) * exp(b(i)) ! in shared
    end do
  end do
  !$omp parallel do
  do j = 1, n ! loop static
    do i = 1, n ! loop static/within
      c(i, j) = c(i, j) * 2 ! in static/within
    end do
  end do
end subroutine
