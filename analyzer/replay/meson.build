analyzer_sources += files(
  'accesses.c', 'engine.c', 'overlaps.c', 'partners.c', 'profile.c', 'replay.c', 'sample_shares.c', 'slices.c', 'slicing.c', 'severities.c',
  'estimates.c', 'sum_table.c', 'idle_workers.c',
)
