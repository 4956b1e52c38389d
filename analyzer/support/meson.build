analyzer_sources += files(
  'array.c', 'eviction.c', 'failure.c', 'gzip.c', 'heap.c', 'id_map.c', 'memory.c', 'output_file.c', 'parallel.c', 'spill.c',
  'text.c',
)
