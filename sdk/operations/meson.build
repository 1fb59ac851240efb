sdk_sources += files(
  'attempt.c',
  'capacity.c',
  'operation.c',
  'selection.c',
)
