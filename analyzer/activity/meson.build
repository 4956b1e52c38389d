analyzer_sources += files('activity.c', '../output/activity_json.c', '../output/perfetto.c')
