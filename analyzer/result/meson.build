# The reader holds a file to the schema that ships.
schema_text = fs.read('../../share/cube.schema.json').replace('\\', '\\\\').replace('"', '\\"').replace('\n', ' ')
configure_file(output: 'cube_schema.h', configuration: {'CUBE_SCHEMA': '"' + schema_text + '"'})

analyzer_sources += files(
  'children.c', 'read.c', 'read_fields.c', 'read_lists.c', 'read_scanner.c', 'result.c', 'value_text.c',
)
