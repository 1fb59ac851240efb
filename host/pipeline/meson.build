host_sources += files(
  'access.c',
  'arguments.c',
  'audit.c',
  'catalog.c',
  'executions.c',
  'pipeline.c',
  'proposals.c',
  'waiters.c',
)
