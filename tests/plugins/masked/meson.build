shared_module('masked',
  'masked.c',
  gnome.compile_resources('masked-resources', 'resources.xml', c_name: 'masked'),
  dependencies: sdk,
  kwargs: plugin_options,
)
