analyzer_needs += dependency('libarchive', include_type: 'system')
analyzer_sources += viewer_source
analyzer_sources += files(
  'csv/csv.c', 'csv/csv_fields.c',
  'cubex/cubex.c', 'cubex/cubex_anchor.c',
  'diff/comparison.c', 'diff/comparison_files.c', 'diff/comparison_json.c', 'diff/comparison_text.c', 'diff/measures.c',
  'diff/pair_callpaths.c', 'diff/pair_findings.c',
  'html/packing.c', 'html/report.c', 'html/row_code.c', 'html/sources.c', 'html/tables.c',
  'json/cube_json.c', 'json/json_text.c',
  'perfetto/perfetto.c',
  'scaling/limits.c', 'scaling/sized_run.c', 'scaling/study.c', 'scaling/study_files.c', 'scaling/study_text.c',
  'text/summary_text.c',
)
