bundled_plugins += shared_module('backup',
  'backup.c',
  'files.c',
  'plugin.c',
  'programs.c',
  'restore.c',
  gnome.compile_resources('backup-resources', 'resources.xml', c_name: 'backup'),
  dependencies: sdk,
  kwargs: bundled_plugin_options,
)
bundled_plugins += fs.copyfile('backup.plugin', kwargs: beside_plugins)
