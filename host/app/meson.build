app_sources = [
  files(
    'commands.c',
    'daemon-launch.c',
    'daemon-run.c',
    'doctor.c',
    'serve.c',
    'server.c',
    'services.c',
    'setup.c',
  ),
]
