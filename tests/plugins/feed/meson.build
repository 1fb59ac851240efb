shared_module('follower',
  'follower.c',
  gnome.compile_resources('follower-resources', 'resources.xml', c_name: 'follower'),
  dependencies: sdk,
  kwargs: plugin_options,
)
