store_sources = [
  files(
    'callers.c',
    'directory.c',
    'installations.c',
    'logins.c',
    'projects.c',
    'rewind.c',
    'store.c',
    'tenants.c',
  ),
]
