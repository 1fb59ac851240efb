access_sources = [
  files(
    'access.c',
  ),
]
