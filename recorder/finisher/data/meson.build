conversion_sources += files('heap_sites.c', 'modules.c', 'objects.c')
conversion_sources += capstone.found() ? files('access.c', 'x86_64_effect.c', 'x86_64_registers.c') : files('absent.c')
