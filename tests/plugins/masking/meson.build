shared_module('masking',
  'masking.c',
  gnome.compile_resources('masking-resources', 'resources.xml', c_name: 'masking'),
  dependencies: sdk,
  kwargs: plugin_options,
)
