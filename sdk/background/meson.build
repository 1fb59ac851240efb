sdk_sources += files(
  'failure-log.c',
  'project-task.c',
)
