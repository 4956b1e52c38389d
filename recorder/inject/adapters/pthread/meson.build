adapter_sources += files('call.c', 'conditions.c', 'locks.c', 'threads.c', 'waiters.c')
