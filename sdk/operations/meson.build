sdk_sources += files(
  'attempt.c',
  'operation.c',
)
