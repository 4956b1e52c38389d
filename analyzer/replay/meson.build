analyzer_sources += files(
  'accesses.c', 'engine.c', 'overlaps.c', 'profile.c', 'replay.c', 'shares.c', 'slices.c', 'slicing.c', 'sums.c',
  'tally.c',
)
