sdk_sources += files(
  'call.c',
  'command.c',
  'error.c',
  'host.c',
  'plugin.c',
  'project.c',
  'request.c',
  'resource.c',
)
