host_sources += files(
  'backup.c',
  'files.c',
  'restore.c',
  'rewind.c',
)
