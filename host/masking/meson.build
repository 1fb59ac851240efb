host_sources += files(
  'masking.c',
)
