papi = dependency('papi', version: '>=5.6', required: get_option('papi'), include_type: 'system')
summary('Counters', papi.found() ? 'built, for PAPI ' + papi.version() : 'built for the kernel\'s generic events only, for want of PAPI')

adapter_sources += files('counters.c', 'descriptors.c', 'kernel_events.c',
  papi.found() ? 'event_set_papi.c' : 'event_set_none.c')
if papi.found()
  adapter_dependencies += declare_dependency(
    compile_args: '-DPAPI_FOLDER="@0@"'.format(papi.get_variable('libdir')),
    dependencies: papi.partial_dependency(compile_args: true, includes: true))
endif
