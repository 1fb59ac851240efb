postgres_sources = [
  files(
    'profile.c',
  ),
]
