adapter_sources += files('annotation.c', 'caliper.c', 'kokkos.c', 'nvtx.c', 'nvtx_names.c', 'receiver.c', 'variables.c')
