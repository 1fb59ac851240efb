host_sources += files(
  'directory.c',
  'projects.c',
  'store.c',
  'tokens.c',
)
