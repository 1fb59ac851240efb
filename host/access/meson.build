host_sources += files(
  'access.c',
)
