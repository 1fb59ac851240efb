host_sources = []
host_dependencies = [sdk_private, gmodule, libsoup, libsodium]
subdir('base')
subdir('access')
subdir('wire')
subdir('postgres')
subdir('store')
subdir('loader')
subdir('operations')
subdir('pipeline')
subdir('doors')
subdir('app')

host_library = shared_library('howdah-host',
  host_sources,
  gnome.compile_resources('host-resources', 'data/host.gresource.xml',
    source_dir: 'data',
    c_name: 'host',
  ),
  c_args: [
    '-DHOWDAH_PLUGIN_FOLDER="@0@"'.format(plugin_folder),
    '-DHOWDAH_PROGRAM_FOLDER="@0@"'.format(ways_to_prefix['libdir'] / get_option('bindir')),
    '-DHOWDAH_LOCALE_FOLDER="@0@"'.format(ways_to_prefix['libdir'] / get_option('localedir')),
  ],
  c_pch: '../sdk/precompiled/gio-headers.h',
  dependencies: host_dependencies,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,-z,nodelete',
  install_rpath: '$ORIGIN',
  soversion: abi_major,
  install: true,
)

host = declare_dependency(
  link_with: host_library,
  include_directories: include_directories('.'),
  dependencies: sdk,
)

howdah = executable('howdah', 'app/main.c',
  get_option('b_sanitize') == 'thread' ? '../tests/races/locks.c' : [],
  dependencies: host,
  install_rpath: '$ORIGIN' / ways_to_prefix['bindir'] / get_option('libdir'),
  install: true,
)

install_headers('howdah-host.h', subdir: 'howdah-' + abi_major)

import('pkgconfig').generate(
  name: 'howdah-host',
  description: 'Howdah as a library, for programs on the GLib main loop',
  libraries: ['-L${libdir}', '-lhowdah-host'],
  requires: 'howdah = ' + meson.project_version(),
)

