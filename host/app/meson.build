host_sources += files(
  'daemon-launch.c',
  'daemon-run.c',
  'doctor.c',
  'serve.c',
  'server.c',
  'services.c',
  'setup.c',
)
