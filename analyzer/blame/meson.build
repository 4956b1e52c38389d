analyzer_sources += files(
  'blame.c', 'charge.c', 'critical_path.c', 'intervals.c', 'links.c', 'propagate.c', 'refine.c', 'widened_waits.c', 'remote_waits.c',
  'work.c',
)
