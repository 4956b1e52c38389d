program regions
  use caliper_mod
  implicit none
  type(ScopeAnnotation) :: scope

  call cali_begin_region('setup')
  scope = ScopeAnnotation_begin('scope')
  call ScopeAnnotation_end(scope)
  call cali_end_region('setup')
end program
