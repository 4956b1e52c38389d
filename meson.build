project('patan', 'c',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'pkgconfig.relocatable=true'])

cc = meson.get_compiler('c')
fs = import('fs')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wstrict-prototypes', '-Wvla', language: 'c')

# The programs find their libraries relative to themselves, so the installed tree can be moved.
private_libdir = get_option('libdir') / 'patan'
bin_to_prefix = []
foreach _ : get_option('bindir').split('/')
  bin_to_prefix += '..'
endforeach

config = configuration_data()
config.set_quoted('PRODUCT_VERSION', meson.project_version())
config.set_quoted('PRIVATE_LIBDIR_FROM_BINDIR', '/'.join(bin_to_prefix) / private_libdir)
configure_file(output: 'config.h', configuration: config)

# Makes config.h and paths such as "analyzer/model/trace.h" includable.
root_include = include_directories('.')
public_include = include_directories('include')

glib = dependency('glib-2.0', version: '>=2.68', include_type: 'system')
otf2 = dependency('otf2', version: '>=3.0', include_type: 'system')
threads = dependency('threads')
python = find_program('python3', version: '>=3.8')

subdir('recorder')
subdir('include')
subdir('patterns')
subdir('share/viewer')
subdir('analyzer')
subdir('share')
subdir('share/completion')
if not get_option('tests').disabled()
  subdir('test')
endif
