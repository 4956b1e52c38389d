install_man('man/patan.1')
install_data('cube.schema.json', install_dir: get_option('datadir') / 'patan')
install_subdir('examples', install_dir: get_option('datadir') / 'patan')

# Installed where -p finds it by name.
shared_module('stalled_send', 'examples/stalled_send.c', name_prefix: '', include_directories: public_include,
  install: true, install_dir: private_libdir / 'patterns')

import('pkgconfig').generate(name: 'patan', description: 'Headers for patan pattern modules',
  variables: {'patterndir': '${prefix}' / private_libdir / 'patterns'})
