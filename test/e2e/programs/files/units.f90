! Formatted, unformatted and direct access. One unit is left for the runtime to close.
program units
  implicit none
  real(8) :: field(100000), x
  integer :: i
  field = 1
  open(10, file='formatted.dat')
  do i = 1, 5000
    write(10, *) i * 0.5d0
  end do
  rewind(10)
  read(10, *) x
  close(10)
  open(11, file='unformatted.dat', form='unformatted')
  write(11) field
  rewind(11)
  read(11) field
  close(11)
  open(12, file='direct.dat', access='direct', recl=8)
  do i = 300, 1, -1
    write(12, rec=i) x
  end do
end program
