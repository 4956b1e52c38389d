! A module procedure and an external one, for -finstrument-functions.
module physics
  implicit none
contains
  subroutine advance(x)
    real, intent(inout) :: x
    call smooth(x)
  end subroutine
end module

subroutine smooth(x)
  implicit none
  real, intent(inout) :: x
  x = x / 2
end subroutine

program model
  use physics
  implicit none
  real :: x = 8
  integer :: i
  do i = 1, 3
    call advance(x)
  end do
  print *, x
end program
