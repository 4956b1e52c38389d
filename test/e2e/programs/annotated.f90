program annotated
  use tracerec_annotate
  implicit none
  character(20) :: padded = 'part'

  call tracerec_begin('whole')
  call tracerec_iteration(1)
  call tracerec_begin(padded)
  call tracerec_context_begin('level', -3_8)
  call tracerec_context_begin('solver', 'cg  ')
  call tracerec_context_end('solver')
  call tracerec_context_end('level')
  call tracerec_end('part')
  call tracerec_pause()
  call tracerec_resume()
  call tracerec_end('whole')
end program
