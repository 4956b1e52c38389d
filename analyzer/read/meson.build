analyzer_sources += files(
  'archive.c', 'read.c', 'remarks.c',
  'definitions/communicators.c', 'definitions/definitions.c', 'definitions/device_regions.c',
  'definitions/raw_definitions.c',
  'definitions/region_kinds.c', 'definitions/run_properties.c', 'definitions/system.c',
  'events/collective_events.c', 'events/counter_events.c', 'events/damage.c', 'events/ending_events.c',
  'events/device_events.c', 'events/file_events.c', 'events/message_events.c', 'events/omission_events.c',
  'events/parameter_events.c', 'events/placement_events.c', 'events/reader.c',
  'events/region_events.c', 'events/requests.c', 'events/rma_events.c', 'events/sample_events.c',
  'events/gap_events.c', 'events/sync_events.c', 'events/task_events.c', 'events/team_events.c',
  'otf2/anchor.c', 'otf2/event_file.c', 'otf2/local_definitions.c', 'otf2/record_file.c',
)
