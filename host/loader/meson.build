host_sources += files(
  'background.c',
  'loader.c',
  'needs.c',
  'offer.c',
  'registry.c',
  'schemas.c',
  'tool.c',
  'uri.c',
)
host_sources += gnome.compile_resources('offer-resources', 'resources.xml', c_name: 'offer')
