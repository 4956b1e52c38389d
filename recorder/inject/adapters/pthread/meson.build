adapter_sources += files('call.c', 'conditions.c', 'futexes.c', 'locks.c', 'threads.c', 'waiters.c', 'yields.c')
