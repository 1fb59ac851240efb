sdk_public_include = include_directories('include')
sdk_private_include = include_directories('.')
sdk_version_script = meson.current_source_dir() / 'libhowdah.map'

sdk_sources = []
subdir('background')
subdir('capacity')
subdir('database')
subdir('extension')
subdir('feed')
subdir('http')
subdir('json')
subdir('mask')
subdir('operations')
subdir('publication')
subdir('sql-plugin')

sdk_library = shared_library('howdah',
  sdk_sources,
  gnome.compile_resources('sdk-resources', 'data/sdk.gresource.xml',
    source_dir: 'data',
    c_name: 'sdk',
  ),
  c_pch: 'precompiled/gio-headers.h',
  include_directories: sdk_public_include,
  dependencies: [gio, libpq, libsodium, libm],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--version-script=' + sdk_version_script, '-Wl,-Bsymbolic-functions', '-Wl,-z,nodelete'],
  link_depends: sdk_version_script,
  soversion: abi_major,
  install: true,
)

# All that a plugin gets, bundled or not.
sdk = declare_dependency(
  link_with: sdk_library,
  include_directories: sdk_public_include,
  dependencies: gio,
)
sdk_private = declare_dependency(include_directories: sdk_private_include, dependencies: sdk)

install_subdir('include/howdah', install_dir: get_option('includedir') / 'howdah-' + abi_major)

import('pkgconfig').generate(
  name: 'howdah',
  description: 'The SDK for Howdah plugins',
  libraries: ['-L${libdir}', '-lhowdah'],
  requires: 'gio-2.0 >= 2.74',
  subdirs: 'howdah-' + abi_major,
  variables: {
    'plugindir': '${libdir}/' + plugin_folder,
    'program': '${prefix}' / get_option('bindir') / 'howdah',
  },
)

# The example's own meson.build is for a copy outside this tree.
shared_module('example',
  'example/example.c',
  gnome.compile_resources('example-resources', 'example/resources.xml',
    source_dir: 'example',
    c_name: 'example',
  ),
  dependencies: sdk,
  gnu_symbol_visibility: 'hidden',
  name_prefix: '',
)

subdir('json-glib')
