host_sources += files(
  'commands.c',
  'people.c',
)
