sdk_sources += files(
  'attempt.c',
  'await.c',
  'commit.c',
  'lease.c',
  'operation.c',
  'progress.c',
  'queue.c',
  'records.c',
  'recovery.c',
  'runner.c',
  'screening.c',
  'watch.c',
)
sdk_sources += gnome.compile_resources('operations-resources', 'resources.xml', c_name: 'operations')
