host_sources += files(
  'cluster.c',
  'installation.c',
  'managed.c',
  'postmaster.c',
  'process.c',
  'profile.c',
  'supervisor.c',
)
