bundled_plugins += shared_module('scaffold',
  'plugin.c',
  gnome.compile_resources('scaffold-resources', 'resources.xml', c_name: 'scaffold'),
  dependencies: sdk,
  kwargs: bundled_plugin_options,
)
bundled_plugins += fs.copyfile('scaffold.plugin', kwargs: beside_plugins)
