loader_sources = [
  files(
    'background.c',
    'declarations.c',
    'defaults.c',
    'loader.c',
    'offer.c',
    'registry.c',
    'schemas.c',
    'tool.c',
    'uri.c',
  ),
  gnome.compile_resources('offer-resources', 'resources.xml', c_name: 'offer'),
]
