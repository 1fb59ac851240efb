bundled_plugins += shared_module('admin',
  'approvals.c',
  'audit.c',
  'member-commands.c',
  'members.c',
  'plugin.c',
  'store.c',
  'token-commands.c',
  'tokens.c',
  gnome.compile_resources('admin-resources', 'resources.xml', c_name: 'admin'),
  dependencies: sdk,
  kwargs: bundled_plugin_options,
)
bundled_plugins += fs.copyfile('admin.plugin', kwargs: beside_plugins)
