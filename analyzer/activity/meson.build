analyzer_sources += files('activity.c', 'features.c', 'outline.c', 'scene.c', 'traffic.c', 'traffic_table.c',
  'windows.c', '../output/activity_json.c', '../output/perfetto.c')
