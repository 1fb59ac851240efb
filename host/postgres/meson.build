host_sources += files(
  'cluster.c',
  'installation.c',
  'managed.c',
  'process.c',
  'profile.c',
)
