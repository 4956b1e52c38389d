install_headers('patan/pattern.h', subdir: 'patan')
install_headers('tracerec/annotate.h', 'tracerec/annotate.f90', subdir: 'tracerec')

import('pkgconfig').generate(name: 'tracerec', description: 'Annotations for programs that tracerec records',
  variables: {'fortran_source': '${includedir}/tracerec/annotate.f90'})
