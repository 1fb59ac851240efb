app_sources = [
  files(
    'commands.c',
    'daemon-launch.c',
    'daemon-run.c',
    'doctor.c',
    'features.c',
    'interfaces.c',
    'serve.c',
    'server.c',
    'services.c',
    'setup.c',
  ),
]
