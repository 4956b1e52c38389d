analyzer_sources += files(
  'arguments/accesses.c', 'engine.c', 'overlaps.c', 'arguments/partners.c', 'profile.c', 'replay.c', 'sample_shares.c', 'slices.c', 'slicing.c', 'severities.c',
  'arguments/device_states.c', 'estimates.c', 'sum_table.c', 'idle_workers.c',
)
