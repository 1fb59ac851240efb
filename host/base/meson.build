base_sources = [
  files(
    'config.c',
    'home.c',
    'layout.c',
    'log.c',
    'resources.c',
    'scheduler.c',
    'secrets.c',
    'source.c',
  ),
]
