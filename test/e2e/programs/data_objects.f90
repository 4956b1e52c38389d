! Counts in one kind of Fortran object after another.
module mesh
  implicit none
  integer(8) :: cells(8)
contains
  subroutine count_up(count)
    integer(8), volatile :: count
    real :: start, now
    integer :: i
    call cpu_time(start)
    now = start
    ! The clock is read seldom, since on a shared core that makes the thread miss the ticks that sample it.
    do while (now < start + 0.25)
      do i = 1, 20000000
        count = count + 1
      end do
      call cpu_time(now)
    end do
  end subroutine
end module

program objects
  use mesh
  implicit none
  integer(8) :: edges(4)
  common /grid/ edges
  integer(8), allocatable :: faces(:)
  allocate(faces(4)) ! by allocate
  faces = 0
  call count_up(cells(2))
  call count_up(edges(2))
  call count_up(faces(2))
end program
