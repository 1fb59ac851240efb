bundled_plugins += shared_module('projects',
  'commands.c',
  'plugin.c',
  'tools.c',
  gnome.compile_resources('projects-resources', 'resources.xml', c_name: 'projects'),
  dependencies: sdk,
  kwargs: bundled_plugin_options,
)
