analyzer_sources += files(
  'breakdown.c', 'candidates.c', 'causes.c', 'data_space.c', 'diagnosis.c', 'statistics.c', 'efficiency.c', 'working_phase.c',
  'hotspots.c', 'names.c', 'overhead.c', 'parallel_regions.c', 'pattern_findings.c', 'transfers.c', 'trend.c',
  'post_mortem/blocked_operations.c', 'post_mortem/deadlocks.c', 'post_mortem/gather.c', 'post_mortem/post_mortem.c',
)
