plain_encoder = declare_dependency(
  sources: files('plain-encoder.c'),
  include_directories: '.',
  dependencies: bert,
)

# The host's parts are hidden in its library, so these tests link its floors.
host_base = declare_dependency(
  link_with: floors['wire'],
  include_directories: '../../host',
  dependencies: host_dependencies,
)

# To add a test, write test-NAME.c, and add a line with what its executable() takes.
unit_tests = {
  'address': {'dependencies': host_base},
  'collection': {
    'objects': context_plugin.extract_all_objects(recursive: false),
    'dependencies': context_dependencies,
  },
  'connection': {'dependencies': sdk_private},
  'csv': imports_parts,
  'cursor': {'dependencies': sdk},
  'embedding': {'dependencies': host},
  'encoder': {'dependencies': plain_encoder},
  'filter': {'dependencies': [sdk_private, libpq]},
  'http': {
    'sources': files('../../sdk/http/freshness.c', '../../sdk/http/public-address.c'),
    'dependencies': sdk_private,
  },
  'json': {'dependencies': sdk_private},
  'json-glib': {'dependencies': [host, sdk_json_glib]},
  'prices': {
    'sources': '../../plugins/billing/prices.c',
    'include_directories': '../../plugins/billing',
    'dependencies': sdk,
  },
  'oauth': {
    'sources': files('../../plugins/oauth/fields.c', '../../plugins/oauth/urls.c'),
    'include_directories': include_directories('../../plugins/oauth'),
    'dependencies': sdk,
  },
  'masking': {
    'sources': files('../../plugins/masking/pattern.c', '../../plugins/masking/tracked-column.c'),
    'dependencies': sdk,
  },
  'query': {'dependencies': sdk_private},
  'ranking': {'dependencies': [sdk, libm]},
  'scheduler': {'dependencies': host_base},
  'schema': {'dependencies': sdk_private},
  'search': context_parts,
  'strict-mode': {'include_directories': '../../host', 'dependencies': [host, host_dependencies]},
  'sync': {
    'sources': files('../../plugins/sync/replica/record.c', '../../plugins/sync/wording.c'),
    'include_directories': include_directories('../../plugins/sync'),
    'dependencies': sdk,
  },
}

foreach name, parts : unit_tests
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), kwargs: parts),
    env: {'G_DEBUG': 'fatal-criticals', 'G_SLICE': 'always-malloc'},
    depends: [bundled_plugins, plugin_defaults],
    protocol: 'tap',
    timeout: 120,
  )
endforeach
