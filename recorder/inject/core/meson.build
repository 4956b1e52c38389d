core_sources = files('buffer.c', 'callers.c', 'core.c', 'file.c', 'folder.c', 'node_buffers.c',
  'polls.c', 'process.c', 'site_cache.c', 'sites.c', 'space.c', 'thread_time.c')
