analyzer_sources += files(
  'breakdown.c', 'candidates.c', 'causes.c', 'data_space.c', 'diagnosis.c', 'digest.c', 'efficiency.c', 'evidence.c',
  'hotspots.c', 'names.c', 'overhead.c', 'parallel_regions.c', 'symptoms.c', 'transfers.c', 'trend.c',
  'post_mortem/blocked_operations.c', 'post_mortem/deadlocks.c', 'post_mortem/gather.c', 'post_mortem/post_mortem.c',
)
