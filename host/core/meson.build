host_sources += files(
  'config.c',
  'home.c',
  'log.c',
  'scheduler.c',
  'secrets.c',
  'server.c',
  'source.c',
)
