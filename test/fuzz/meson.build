executable('compare-decoders', 'compare_decoders.c', dependencies: [analyzer, otf2])
executable('write-odd-archive', 'write_odd_archive.c', include_directories: root_include, dependencies: [glib, otf2])

fuzz_targets = {'decoder': analyzer, 'archive': analyzer, 'cube': analyzer}
if have_recorder
  fuzz_targets += {'journal': finisher, 'filter': finisher}
endif
# Any other build only compiles them; see docs/internals/fuzzing.md.
can_fuzz = '-fsanitize=fuzzer-no-link' in get_option('c_args')
foreach name, subject : fuzz_targets
  build_target('fuzz-' + name, 'fuzz_' + name + '.c', 'target.c', dependencies: subject,
    target_type: can_fuzz ? 'executable' : 'static_library', link_args: '-fsanitize=fuzzer')
endforeach
