host_sources += files(
  'config.c',
  'home.c',
  'scheduler.c',
  'secrets.c',
  'server.c',
  'source.c',
)
