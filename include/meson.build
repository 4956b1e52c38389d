install_headers('patan/pattern.h', subdir: 'patan')
