cmocka = dependency('cmocka', required: get_option('tests'), disabler: true)
pytest = find_program('pytest-3', 'pytest', required: get_option('tests'), disabler: true)

subdir('analyzer')
subdir('recorder')
subdir('bench')

test('end to end', pytest,
  args: ['-q', '-p', 'no:cacheprovider', meson.current_source_dir() / 'e2e'],
  env: {'PATAN_BUILD': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1'},
  suite: 'e2e', is_parallel: false, timeout: 900)
