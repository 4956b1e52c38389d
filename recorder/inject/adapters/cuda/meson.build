cuda_roots = get_option('cuda-root') != '' ? [get_option('cuda-root')] : ['/usr/local/cuda', '/usr']
cupti_root = ''
foreach root : get_option('cuda').allowed() ? cuda_roots : []
  # A toolkit, a toolkit before CUDA 13, and a conda environment.
  foreach folder : [root, root / 'extras/CUPTI', root / 'targets' / host_machine.cpu_family() + '-linux']
    includes = ['-isystem', folder / 'include', '-isystem', root / 'include']
    if cupti_root == '' and fs.is_file(folder / 'include/cupti.h') and cc.has_type('CUpti_ActivityKernel9',
        prefix: '#include <cupti.h>', args: includes)
      cupti_root = folder
      adapter_dependencies += declare_dependency(compile_args: [includes,
        '-DCUPTI_FOLDER="@0@"'.format(folder / (fs.is_dir(folder / 'lib64') ? 'lib64' : 'lib'))])
    endif
  endforeach
endforeach
get_option('cuda').require(cupti_root != '',
  error_message: 'CUPTI 12 or later was not found. Name the CUDA toolkit\'s folder with -Dcuda-root=')
summary('CUDA', cupti_root != '' ? 'built, for CUPTI in ' + cupti_root : 'not built, for want of CUPTI 12 or later')

adapter_sources += files('adapter.c')
adapter_sources += cupti_root != '' ? files('cupti/calls.c', 'cupti/library.c', 'cupti/operations.c',
  'cupti/recording.c') : files('recording_none.c')
