bundled_plugins += shared_module('clients',
  'connect.c',
  'dialects.c',
  'plugin.c',
  gnome.compile_resources('clients-resources', 'resources.xml', c_name: 'clients'),
  dependencies: sdk,
  kwargs: bundled_plugin_options,
)
bundled_plugins += fs.copyfile('clients.plugin', kwargs: beside_plugins)
