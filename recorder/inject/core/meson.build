core_sources = files('anchor.c', 'callers.c', 'core.c', 'file.c', 'folder.c', 'memory.c', 'module_record.c',
  'own_stack.c', 'process.c', 'program.c', 'signal_stack.c', 'site_cache.c', 'sites.c', 'space.c', 'thread_time.c',
  'warning.c', 'window.c')
