host_sources += files(
  'commands.c',
)
