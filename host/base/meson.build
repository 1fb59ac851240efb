host_sources += files(
  'config.c',
  'home.c',
  'layout.c',
  'log.c',
  'scheduler.c',
  'secrets.c',
  'source.c',
)
