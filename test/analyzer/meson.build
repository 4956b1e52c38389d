harness = static_library('harness', 'harness.c', 'random_trace.c', dependencies: [analyzer, builder, cmocka])

foreach name : ['support', 'profile', 'point_to_point', 'collectives', 'one_sided', 'post_mortem', 'threads', 'counters', 'modules', 'properties']
  test(name, executable('test_' + name, 'test_' + name + '.c', link_with: harness,
    dependencies: [analyzer, builder, cmocka]), suite: 'analyzer', timeout: 300)
endforeach
