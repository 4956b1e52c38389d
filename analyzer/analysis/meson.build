analyzer_sources += files(
  'analysis.c',
  'fields/analysis_result.c', 'fields/data_json.c', 'fields/diagnosis_json.c', 'fields/post_mortem_json.c',
  'fields/processes_json.c', 'fields/files_json.c', 'fields/timeline_json.c',
  'fields/run_json.c', 'fields/devices_json.c', 'summary/device_tables.c',
  'summary/findings_text.c', 'summary/post_mortem_text.c', 'summary/region_tables.c', 'summary/summary.c',
)
