# What turns journal records into OTF2 records.
conversion_sources = files('catalog.c', 'comms.c', 'convert.c', 'convert_mpi.c', 'definitions.c', 'location.c',
  'records.c', 'requests.c', 'sites.c')
