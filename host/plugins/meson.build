host_sources += files(
  'background.c',
  'loader.c',
  'registry.c',
  'schemas.c',
  'services.c',
  'tool.c',
)
