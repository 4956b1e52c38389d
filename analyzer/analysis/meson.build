analyzer_sources += files(
  'analysis.c', 'analysis_result.c', 'data_json.c', 'diagnosis_json.c', 'post_mortem_json.c', 'timeline_json.c',
)
