bundled_plugins += shared_module('changes',
  'plugin.c',
  gnome.compile_resources('changes-resources', 'resources.xml', c_name: 'changes'),
  dependencies: sdk,
  kwargs: bundled_plugin_options,
)
