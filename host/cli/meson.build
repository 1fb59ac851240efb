host_sources += files(
  'approvals.c',
  'audit.c',
  'call.c',
  'cli.c',
  'connect.c',
  'doctor.c',
  'plugins.c',
  'serve.c',
  'setup.c',
  'token.c',
)
