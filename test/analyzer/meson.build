# test_coverage.c comes last, as it looks at what the others have checked.
test('analyzer',
  executable('test_analyzer', 'harness.c', 'random_trace.c', 'team_of_workers.c',
    'test_support.c', 'test_memory.c', 'test_profile.c', 'test_point_to_point.c', 'test_collectives.c', 'test_one_sided.c',
    'test_threads.c', 'test_counters.c', 'test_post_mortem.c', 'test_modules.c', 'test_clocks.c', 'test_blame.c',
    'test_findings.c', 'test_slices.c', 'test_samples.c', 'test_sharing.c', 'test_regions.c', 'test_activity.c',
    'test_what_if.c', 'test_advice.c', 'test_files.c', 'test_placement.c', 'test_memory_use.c',
    'test_devices.c', 'test_device_matching.c', 'test_device_findings.c', 'test_device_model.c',
    'test_unrecorded_gpu.c',
    'test_gaps.c', 'test_gap_matching.c', 'test_gap_threads.c',
    'test_estimates.c', 'test_properties.c', 'test_nonsense.c', 'test_coverage.c',
    dependencies: [analyzer, builder, cmocka]),
  suite: 'analyzer', timeout: 600)
