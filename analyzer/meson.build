analyzer_sources = files(
  'exchange/exchange.c',
  'exchange/network.c',
  'catalog/base_metrics.c',
  'catalog/catalog.c',
  'catalog/module_loader.c',
  'teams/graft.c',
  'teams/teams.c',
  'samples/gaps.c',
  'samples/pauses.c',
  'samples/pools.c',
  'match/active_epochs.c',
  'match/collectives.c',
  'match/epochs.c',
  'match/facts.c',
  'match/messages.c',
  'match/passive_epochs.c',
  'match/remote_calls.c',
  'match/rendezvous.c',
  'match/replay_order.c',
  'match/syncs.c',
  'correct/clocks.c',
  'correct/constraints.c',
  'correct/logical_clock.c',
  'correct/node_fit.c',
  'correct/replicas.c',
  'replay/accesses.c',
  'replay/engine.c',
  'replay/profile.c',
  'replay/replay.c',
  'replay/settle.c',
  'replay/shares.c',
  'replay/slices.c',
  'replay/slicing.c',
  'replay/sums.c',
  'replay/tally.c',
  'blame/blame.c',
  'blame/charge.c',
  'blame/critical_path.c',
  'blame/intervals.c',
  'blame/links.c',
  'blame/propagate.c',
  'blame/refine.c',
  'blame/visitors.c',
  'blame/work.c',
  'cube/cube.c',
  'cube/derive.c',
  'cube/derived_slices.c',
  'postmortem/deadlocks.c',
  'postmortem/obstacles.c',
  'postmortem/post_mortem.c',
  'postmortem/testimony.c',
  'findings/breakdown.c',
  'findings/causes.c',
  'findings/data_space.c',
  'findings/diagnosis.c',
  'findings/digest.c',
  'findings/efficiency.c',
  'findings/evidence.c',
  'findings/hotspots.c',
  'findings/names.c',
  'findings/overhead.c', 'findings/parallel_regions.c',
  'findings/suspects.c',
  'findings/symptoms.c',
  'findings/transfers.c',
  'findings/trend.c',
  'result/result.c',
  'result/value_text.c',
  'output/json_text.c',
  'output/analysis_result.c',
  'output/cube_json.c',
  'output/data_json.c',
  'output/diagnosis_json.c',
  'output/findings_text.c',
  'output/outputs.c',
  'output/pattern_list.c',
  'output/pattern_reference.c',
  'output/post_mortem_json.c',
  'output/post_mortem_text.c',
  'output/region_tables.c',
  'output/summary.c',
  'analysis.c',
)

analyzer_includes = [root_include, public_include]
otf2_headers = otf2.partial_dependency(compile_args: true, includes: true)
analyzer_needs = [glib, otf2_headers, threads, dependency('jansson', version: '>=2.11'), dependency('dl'),
  cc.find_library('m')]

subdir('support')
subdir('read')
subdir('activity')
subdir('export')
subdir('diff')
subdir('report')

analyzer = declare_dependency(
  link_with: static_library('analyzer', analyzer_sources,
    include_directories: analyzer_includes, dependencies: analyzer_needs, link_with: builtin_patterns),
  include_directories: analyzer_includes,
  dependencies: analyzer_needs)

command = declare_dependency(dependencies: analyzer,
  link_whole: static_library('command', 'main.c', 'options.c', 'input.c', 'gate.c', dependencies: analyzer))
patan = executable('patan', 'exchange/join_alone.c', dependencies: command, install: true)

mpi = dependency('mpi', language: 'c', required: get_option('patan-mpi'), include_type: 'system')
if mpi.found()
  patan_mpi = executable('patan-mpi', 'exchange/join_mpi.c', dependencies: [command, mpi], install: true)
endif
summary('patan-mpi', mpi.found() ? 'built' : 'not built')
