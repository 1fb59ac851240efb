host_sources += files(
  'launch.c',
  'run.c',
)
