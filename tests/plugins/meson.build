working_plugins = {
  'conformance': ['conformance/conformance.c'],
  'consumer': ['consumer/consumer.c'],
  'fixture': ['fixture/plugin.c', 'fixture/tools.c'],
}
foreach name, sources : working_plugins
  shared_module(name,
    sources,
    gnome.compile_resources(name + '-resources', name / 'resources.xml', source_dir: name, c_name: name),
    dependencies: sdk,
    kwargs: plugin_options,
  )
endforeach

shared_module('badges', 'badges/badges.c', dependencies: sdk, kwargs: plugin_options)
shared_module('lasting', 'lasting/lasting.c', dependencies: sdk, kwargs: plugin_options)
shared_module('visitor', 'visitor/visitor.c', dependencies: sdk, kwargs: plugin_options)

broken_resources = gnome.compile_resources('broken-resources', 'broken/resources.xml',
  source_dir: 'broken',
  c_name: 'broken',
)
broken_plugins = {
  'bad_manifest': [],
  'duplicate': [],
  'failing_init': [],
  'needs_newer_host': ['-DNEEDS_NEWER_HOST'],
  'newer_minor': [],
  'no_manifests': [],
  'takes_route': [],
  'unportable': [],
  'without_entry': ['-DWITHOUT_ENTRY'],
  'wrong_major': [],
  'wrong_name': [],
}
foreach name, flags : broken_plugins
  shared_module(name,
    'broken/broken.c',
    broken_resources,
    c_args: ['-DNAME="@0@"'.format(name), flags],
    dependencies: sdk,
    kwargs: plugin_options,
  )
endforeach

subdir('feed')
subdir('masked')
subdir('operations')
