wanted = get_option('recorder')
is_supported = host_machine.system() == 'linux' and host_machine.cpu_family() in ['x86_64', 'aarch64']

openmpi = dependency('ompi-c', required: false, disabler: true, include_type: 'system')
libdw = dependency('libdw', version: '>=0.175', required: false, include_type: 'system')
zstd = dependency('libzstd', version: '>=1.3', required: false, include_type: 'system')
libstdcxx = cc.find_library('stdc++', required: false)

missing = []
foreach name, is_present : {
  'Linux on x86-64 or aarch64': is_supported,
  'glibc 2.28 or later': cc.compiles('#include <features.h>\n_Static_assert(__GLIBC_PREREQ(2, 28), "");'),
  'libdw 0.175 or later (from elfutils)': libdw.found(),
  'libzstd 1.3 or later': zstd.found(),
  'libstdc++ (from g++)': libstdcxx.found(),
}
  if not is_present
    missing += name
  endif
endforeach

have_recorder = wanted.require(missing.length() == 0,
  error_message: 'tracerec needs @0@. To build patan alone, add -Drecorder=disabled'.format(', '.join(missing))).allowed()
if not have_recorder
  summary('tracerec', 'not built, ' + (wanted.disabled() ? 'as asked' : 'for want of ' + ', '.join(missing)))
  subdir_done()
endif
summary('tracerec', 'built')

capstone = dependency('capstone', version: '>=4', required: get_option('loops'), include_type: 'system')
loops_absence = get_option('loops').disabled() ? 'not built' : 'not built, for want of Capstone'
summary('loops', capstone.found() ? 'built' : loops_absence)

# These serve both inside the application and outside it.
common_sources = files('common/job_place.c', 'common/node_folder.c', 'common/packing.c', 'common/placement.c',
  'common/process_identity.c', 'common/recorded_settings.c')
subdir('inject')
subdir('finisher')

finisher_dependencies = [glib, otf2, libdw, zstd, libstdcxx, capstone, threads]
finisher_library = static_library('finisher', finisher_sources, common_sources, 'common/report.c',
  include_directories: root_include,
  dependencies: finisher_dependencies)
finisher = declare_dependency(link_with: finisher_library, include_directories: root_include,
  dependencies: finisher_dependencies)

tracerec = executable('tracerec', 'launcher/agent.c', 'launcher/parallel_finish.c', 'launcher/markers.c', 'launcher/transcript.c',
  'launcher/command.c', 'common/command_text.c',
  'launcher/diagnosis.c', 'launcher/environment.c', 'launcher/main.c', 'launcher/options.c',
  'launcher/recording.c', 'launcher/setting.c', 'launcher/rank_launchers.c', 'launcher/signal_probe.c',
  dependencies: finisher,
  install: true)
install_man('../share/man/tracerec.1')
