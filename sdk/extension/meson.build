sdk_sources += files(
  'call.c',
  'command.c',
  'content.c',
  'dialogue.c',
  'error.c',
  'host.c',
  'plugin.c',
  'project.c',
  'ranking.c',
  'request.c',
  'resource.c',
)
