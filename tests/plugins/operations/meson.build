shared_module('jobs',
  'jobs.c',
  gnome.compile_resources('jobs-resources', 'resources.xml', c_name: 'jobs'),
  dependencies: sdk,
  kwargs: plugin_options,
)
