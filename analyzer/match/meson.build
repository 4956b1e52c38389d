analyzer_sources += files(
  'active_epochs.c', 'channels.c', 'collective_waits.c', 'collectives.c', 'device_waits.c', 'epochs.c', 'facts.c',
  'messages.c', 'omissions.c', 'passive_epochs.c', 'remote_calls.c', 'replay_order.c', 'sync_gaps.c', 'syncs.c',
)
