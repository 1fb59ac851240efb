bundled_plugins += shared_module('console',
  'api.c',
  'markdown.c',
  'plugin.c',
  gnome.compile_resources('console-resources', 'resources.xml', c_name: 'console'),
  dependencies: [sdk, dependency('md4c', include_type: 'system')],
  kwargs: bundled_plugin_options,
)
