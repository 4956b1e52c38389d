install_man('man/patan.1')
install_data('cube.schema.json', install_dir: get_option('datadir') / 'patan')
install_subdir('examples', install_dir: get_option('datadir') / 'patan')

# Installed where -p finds it by name.
foreach name : ['stalled_send', 'serial_sends']
  shared_module(name, 'examples' / name + '.c', name_prefix: '', include_directories: public_include,
    install: true, install_dir: private_libdir / 'patterns')
endforeach

import('pkgconfig').generate(name: 'patan', description: 'Headers for patan pattern modules',
  variables: {'patterndir': '${prefix}' / private_libdir / 'patterns'})
