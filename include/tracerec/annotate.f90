! Annotations for tracerec, in Fortran 2003. Compile this file with the program; there is nothing to link.
! annotate.h describes the procedures and the protocol. Trailing blanks are no part of a name.
module tracerec_annotate
  use, intrinsic :: iso_c_binding, only: c_char, c_f_procpointer, c_int, c_int32_t, c_int64_t, c_long, c_null_funptr
  implicit none
  private
  public :: tracerec_begin, tracerec_end, tracerec_context_begin, tracerec_context_end
  public :: tracerec_iteration, tracerec_pause, tracerec_resume

  integer(c_int), parameter :: protocol = 1953653505
  integer(c_int), parameter :: op_begin = 1, op_end = 2, op_context_number = 3, op_context_text = 4
  integer(c_int), parameter :: op_context_end = 5, op_iteration = 6, op_pause = 7, op_resume = 8

  ! 0 until it has been asked for. Threads that ask at once all store the same.
  integer(c_long), volatile, save :: answer = 0

  interface
    function ask(descriptor, question) bind(c, name='fpathconf')
      import :: c_int, c_long
      integer(c_int), value :: descriptor, question
      integer(c_long) :: ask
    end function
  end interface

  abstract interface
    subroutine receiver(operation, name, name_length, text, number) bind(c)
      import :: c_char, c_int, c_long
      integer(c_int), value :: operation
      character(kind=c_char), intent(in) :: name(*), text(*)
      integer(c_long), value :: name_length, number
    end subroutine
  end interface

  interface tracerec_context_begin
    module procedure tracerec_context_32, tracerec_context_64, tracerec_context_text
  end interface

  interface tracerec_iteration
    module procedure tracerec_iteration_32, tracerec_iteration_64
  end interface

contains

  ! The procedures are recursive so that their variables are each thread's own, whatever the compiler's options.
  recursive subroutine tracerec_send(operation, name, text, number)
    integer(c_int), intent(in) :: operation
    character(*), intent(in) :: name, text
    integer(c_long), intent(in) :: number
    procedure(receiver), pointer :: receive
    integer(c_long) :: address

    address = answer
    if (address == 0) then
      address = ask(-1_c_int, protocol)
      answer = address
    end if
    if (address <= 0) return
    call c_f_procpointer(transfer(address, c_null_funptr), receive)
    call receive(operation, name, len_trim(name, c_long), text, number)
  end subroutine

  recursive subroutine tracerec_begin(name)
    character(*), intent(in) :: name
    if (answer >= 0) call tracerec_send(op_begin, name, '', 0_c_long)
  end subroutine

  recursive subroutine tracerec_end(name)
    character(*), intent(in) :: name
    if (answer >= 0) call tracerec_send(op_end, name, '', 0_c_long)
  end subroutine

  recursive subroutine tracerec_context_32(key, value)
    character(*), intent(in) :: key
    integer(c_int32_t), intent(in) :: value
    if (answer >= 0) call tracerec_send(op_context_number, key, '', int(value, c_long))
  end subroutine

  recursive subroutine tracerec_context_64(key, value)
    character(*), intent(in) :: key
    integer(c_int64_t), intent(in) :: value
    if (answer >= 0) call tracerec_send(op_context_number, key, '', int(value, c_long))
  end subroutine

  recursive subroutine tracerec_context_text(key, value)
    character(*), intent(in) :: key, value
    if (answer >= 0) call tracerec_send(op_context_text, key, value, len_trim(value, c_long))
  end subroutine

  recursive subroutine tracerec_context_end(key)
    character(*), intent(in) :: key
    if (answer >= 0) call tracerec_send(op_context_end, key, '', 0_c_long)
  end subroutine

  recursive subroutine tracerec_iteration_32(number)
    integer(c_int32_t), intent(in) :: number
    if (answer >= 0) call tracerec_send(op_iteration, '', '', int(number, c_long))
  end subroutine

  recursive subroutine tracerec_iteration_64(number)
    integer(c_int64_t), intent(in) :: number
    if (answer >= 0) call tracerec_send(op_iteration, '', '', int(number, c_long))
  end subroutine

  recursive subroutine tracerec_pause()
    if (answer >= 0) call tracerec_send(op_pause, '', '', 0_c_long)
  end subroutine

  recursive subroutine tracerec_resume()
    if (answer >= 0) call tracerec_send(op_resume, '', '', 0_c_long)
  end subroutine

end module
