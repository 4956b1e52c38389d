adapter_sources += files('adapter.c', 'call.c', 'descriptors.c', 'posix.c', 'real.c', 'streams.c')
