json_glib = dependency('json-glib-1.0', version: '>= 1.6', include_type: 'system')

# A library of its own, so that only its users map json-glib.
sdk_json_glib_library = shared_library('howdah-json-glib',
  'async.c',
  'from-glib.c',
  'to-glib.c',
  dependencies: [sdk, json_glib],
  gnu_symbol_visibility: 'hidden',
  install_rpath: '$ORIGIN',
  soversion: abi_major,
  install: true,
)

sdk_json_glib = declare_dependency(
  link_with: sdk_json_glib_library,
  include_directories: '.',
  dependencies: [sdk, json_glib],
)

install_headers('howdah-json-glib.h', subdir: 'howdah-' + abi_major)

import('pkgconfig').generate(
  name: 'howdah-json-glib',
  description: 'Asynchronous calls of Howdah, with JsonNode and GVariant values',
  libraries: ['-L${libdir}', '-lhowdah-json-glib'],
  requires: ['howdah = ' + meson.project_version(), 'json-glib-1.0 >= 1.6'],
)
