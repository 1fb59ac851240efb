host_sources += files(
  'attempt.c',
  'await.c',
  'commit.c',
  'lease.c',
  'queue.c',
  'records.c',
  'recovery.c',
  'runner.c',
  'screening.c',
  'watch.c',
)
host_sources += gnome.compile_resources('operations-resources', 'resources.xml', c_name: 'operations')
