analyzer_sources += files(
  'activity.c', 'detail_items.c', 'event_stream.c', 'excerpt.c', 'outline.c', 'traffic.c', 'traffic_table.c',
  'windows.c',
)
