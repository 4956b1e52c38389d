executable('compare-decoders', 'compare_decoders.c', dependencies: analyzer)
executable('write-odd-archive', 'write_odd_archive.c', include_directories: root_include, dependencies: [glib, otf2])
