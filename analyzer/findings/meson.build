analyzer_sources += files(
  'breakdown.c', 'data_space.c', 'statistics.c', 'efficiency.c', 'working_phase.c', 'hotspots.c', 'names.c', 'overhead.c',
  'device_uses.c', 'file_uses.c', 'parallel_regions.c', 'unrecorded_gpu.c',
  'memory_use.c', 'diagnosis/memory_findings.c',
  'diagnosis/blocking_calls.c', 'diagnosis/candidates.c', 'diagnosis/causes.c', 'diagnosis/changes.c',
  'diagnosis/diagnosis.c', 'diagnosis/grains.c', 'diagnosis/pattern_findings.c', 'diagnosis/placement.c', 'diagnosis/plan.c',
  'diagnosis/slow_nodes.c', 'diagnosis/device_findings.c',
  'diagnosis/proposals.c', 'diagnosis/remaining_waits.c', 'diagnosis/speed_ups.c', 'diagnosis/transfers.c',
  'diagnosis/slow_files.c', 'diagnosis/trend.c', 'diagnosis/waits.c',
  'post_mortem/blocked_operations.c', 'post_mortem/deadlocks.c', 'post_mortem/gather.c', 'post_mortem/post_mortem.c',
)
