# In catalog order: of two patterns that claim one instant, the earlier one gets it.
families = ['point_to_point', 'collective', 'one_sided', 'threads', 'frequent_calls', 'imbalance', 'counters', 'sharing',
  'files', 'devices']

builtin_patterns = []
symbols = []
foreach family : families
  symbols += family + '_module'
  builtin_patterns += static_library(family, family + '.c',
    c_args: '-DPATAN_MODULE_SYMBOL=' + symbols[-1],
    include_directories: public_include,
    implicit_include_directories: false)
endforeach

builtin_list = configure_file(input: 'builtin_modules.c.in', output: 'builtin_modules.c',
  configuration: {'SYMBOLS': ', '.join(symbols), 'ADDRESSES': '&' + ', &'.join(symbols)})
builtin_patterns += static_library('builtin_modules', builtin_list, include_directories: public_include)
