analyzer_sources += files(
  'comparison.c',
  'comparison_json.c',
  'comparison_text.c',
  'diff.c',
  'measures.c',
  'pair_callpaths.c',
  'pair_findings.c',
)
