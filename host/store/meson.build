host_sources += files(
  'directory.c',
  'installations.c',
  'members.c',
  'projects.c',
  'store.c',
  'tokens.c',
)
