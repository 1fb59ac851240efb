host_sources += files(
  'catalog.c',
  'guard.c',
  'masking.c',
  'memory.c',
  'operations.c',
  'patrol.c',
  'pattern.c',
  'reload.c',
  'review.c',
  'sighting.c',
  'survey.c',
  'tracking.c',
)
host_sources += gnome.compile_resources('masking-resources', 'resources.xml', c_name: 'masking')
