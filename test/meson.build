cmocka = dependency('cmocka', required: get_option('tests'), disabler: true)
pytest = find_program('pytest-3', 'pytest', required: get_option('tests'), disabler: true)
# The interpreter that has the system's packages, such as Selenium.
pytest_python = find_program('/usr/bin/python3', required: get_option('tests'), disabler: true)

subdir('builder')
subdir('analyzer')
subdir('recorder')
subdir('generator')
subdir('fuzz')
subdir('bench')

pytest_arguments = ['-q', '-p', 'no:cacheprovider', meson.current_source_dir() / 'e2e']
pytest_environment = {'PATAN_BUILD': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1'}
if have_recorder and get_option('b_sanitize') != 'none'
  # The preloaded library has no sanitizers. These files give the finisher every kind of journal, and take little time.
  finisher_tests = ['annotations', 'clocks', 'coverage', 'data', 'functions', 'loops', 'mpi', 'openmp', 'pthreads',
    'released', 'shared_finish']
  test('end to end, sanitized', pytest,
    args: [pytest_arguments, '-n', '3', '--dist', 'loadfile', '--durations', '15',
      '-k', 'test_patan_ or test_record_' + '.py or test_record_'.join(finisher_tests) + '.py'],
    env: pytest_environment, suite: 'e2e', verbose: true, timeout: 900, priority: 1)
elif have_recorder
  test('end to end', pytest, args: [pytest_arguments, '-n', '3', '--dist', 'loadfile', '--durations', '15'],
    env: pytest_environment, suite: 'e2e', verbose: true, timeout: 1800, priority: 1)
else
  # The files named test_patan_* need neither the recorder nor MPI.
  test('patan as installed', pytest, args: [pytest_arguments, '-k', 'test_patan_'], env: pytest_environment,
    suite: 'analyzer', verbose: true, timeout: 300)
endif
