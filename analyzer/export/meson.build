# The reader holds a file to the schema that ships.
schema_text = fs.read('../../share/cube.schema.json').replace('\\', '\\\\').replace('"', '\\"').replace('\n', ' ')
configure_file(output: 'cube_schema.h', configuration: {'CUBE_SCHEMA': '"' + schema_text + '"'})

analyzer_sources += files(
  '../result/read.c',
  '../result/read_fields.c',
  '../result/read_lists.c',
  '../result/read_scanner.c',
  'csv.c',
  'csv_fields.c',
  'cubex.c',
  'cubex_anchor.c',
  'forest.c',
)
analyzer_needs += [dependency('libarchive', include_type: 'system'), dependency('libxml-2.0', include_type: 'system')]
