host_sources += files(
  'modern.c',
  'protocol.c',
  'revision.c',
  'rpc.c',
  'stdio.c',
  'streamable.c',
)
