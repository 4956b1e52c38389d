# Builds OTF2's library alone, for Linux. OTF2's own build would also make tools and Python bindings.
project('otf2', 'c', version: '3.0.2', default_options: ['c_std=gnu11', 'warning_level=0', 'werror=false'])

config = configuration_data({
  'AFS_PACKAGE_NAME': 'OTF2',
  'AFS_PACKAGE_name': 'otf2',
  'AFS_PACKAGE_SRCDIR': '""',
  'PACKAGE_NAME': '"OTF2"',
  'PACKAGE_STRING': '"OTF2 @0@"'.format(meson.project_version()),
  'PACKAGE_BUGREPORT': '"support@score-p.org"',
  'PACKAGE_ERROR_CODES_HEADER': '<otf2/OTF2_ErrorCodes.h>',
  'OTF2_MKDIR(path, mode)': 'mkdir(path, mode)',
})
foreach feature : ['CLOCK_GETTIME', 'GETPID', 'GETTIMEOFDAY', 'STAT', 'SYSINFO', 'SYS_STAT_H',
  'SYS_SYSINFO_H', 'SYS_TYPES_H', 'UNISTD_H', 'POSIX_GETCWD', 'POSIX_GETHOSTID', 'POSIX_GETHOSTNAME',
  'C_DECL_POSIX_GETCWD', 'C_DECL_POSIX_GETHOSTID', 'C_DECL_POSIX_GETHOSTNAME']
  config.set('HAVE_' + feature, 1)
endforeach
configure_file(output: 'config-backend.h', configuration: config)

# Only once: a new header would have everything compiled again.
run_command('sh', '-ec', '''
  test ! -f "$1/otf2_error_decls.gen.h" || exit 0
  mkdir -p "$1/include/otf2"
  sed -e 's/@AFS_PACKAGE_NAME@/OTF2/g' -e 's/@PACKAGE_NAME@/OTF2/g' common/utils/src/exception/ErrorCodes.tmpl.h \
    >"$1/include/otf2/OTF2_ErrorCodes.h"
  errors=$PWD/share/otf2/otf2.errors script=$PWD/common/utils/src/exception/finalize_error_codes.sh
  cd "$1"
  sh "$script" OTF2 "$errors" include/otf2/OTF2_ErrorCodes.h otf2_error_decls.gen.h
  ''', 'sh', meson.current_build_dir(), check: true)

sources = files('common/hash/jenkins_hash.c', 'common/utils/src/cstr/UTILS_CStr.c',
  'common/utils/src/exception/UTILS_Error.c',
  'common/utils/src/io/UTILS_IO_Tools.c')
foreach name : ['AnchorFile', 'Archive', 'AttributeList', 'AttributeValue', 'Buffer', 'DefReader', 'DefWriter',
  'EventSizeEstimator', 'EvtReader', 'EvtWriter', 'File', 'GlobalDefReader', 'GlobalDefWriter', 'GlobalEvtReader',
  'GlobalSnapReader', 'IdMap', 'MarkerReader', 'MarkerWriter', 'Reader', 'SnapReader', 'SnapWriter', 'Thumbnail']
  sources += files('src/OTF2_@0@.c'.format(name))
endforeach
foreach name : ['anchor_file_hostid', 'anchor_file_sysinfo', 'anchor_file_timestamp', 'archive_int', 'archive_location',
  'attic', 'collectives', 'collectives_serial', 'events', 'file_none', 'file_posix', 'file_substrate',
  'file_substrate_none', 'file_substrate_posix', 'id_map', 'lock']
  sources += files('src/otf2_@0@.c'.format(name))
endforeach

headers = include_directories('include', is_system: true)
otf2_dep = declare_dependency(include_directories: headers,
  link_with: static_library('otf2', sources,
    c_args: ['-DNOCROSS_BUILD', '-D_GNU_SOURCE', '-w'],
    include_directories: [headers,
      include_directories('src', 'build-config/common', 'common/hash', 'common/utils/include')]),
  dependencies: meson.get_compiler('c').find_library('m'))
