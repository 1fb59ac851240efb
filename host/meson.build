host_resources = gnome.compile_resources('host-resources', 'data/host.gresource.xml',
  source_dir: 'data',
  c_name: 'host',
)
openssl = dependency('openssl', version: '>= 3.0', include_type: 'system')

subdir('base')
subdir('access')
subdir('wire')
subdir('postgres')
subdir('store')
subdir('loader')
subdir('pipeline')
subdir('doors')
subdir('app')

# The floors from the bottom up, each with the floors that it stands on. ARCHITECTURE.md explains.
floor_plan = {
  'base': {'sources': [base_sources, host_resources], 'on': []},
  'access': {'sources': access_sources, 'on': ['base']},
  'wire': {'sources': wire_sources, 'on': ['base']},
  'postgres': {'sources': postgres_sources, 'on': ['base']},
  'store': {'sources': store_sources, 'on': ['access', 'postgres']},
  'loader': {'sources': loader_sources, 'on': ['store', 'wire']},
  'pipeline': {'sources': pipeline_sources, 'on': ['loader']},
  'doors': {'sources': doors_sources, 'on': ['pipeline']},
  'app': {'sources': app_sources, 'on': ['doors']},
}
host_dependencies = [sdk_private, gmodule, libsoup, libsodium, openssl]
floors = {}

foreach name, plan : floor_plan
  below = []
  foreach lower : plan['on']
    below += floors[lower]
  endforeach
  floor = static_library(name, plan['sources'],
    c_args: [
      '-DHOWDAH_PLUGIN_FOLDER="@0@"'.format(plugin_folder),
      '-DHOWDAH_PROGRAM_FOLDER="@0@"'.format(ways_to_prefix['libdir'] / get_option('bindir')),
      '-DHOWDAH_LOCALE_FOLDER="@0@"'.format(ways_to_prefix['libdir'] / get_option('localedir')),
    ],
    c_pch: '../sdk/precompiled/gio-headers.h',
    dependencies: host_dependencies,
    gnu_symbol_visibility: 'hidden',
    link_with: below,
    pic: true,
  )
  floors += {name: floor}

  # An archive is never linked, so a call upwards would pass unseen. Linking the whole floor with
  # only those below it makes such a call an undefined reference. Nothing uses the result.
  if name != 'app'
    shared_library('check-' + name, link_whole: floor, dependencies: host_dependencies)
  endif
endforeach

host_library = shared_library('howdah-host',
  link_whole: floors['app'],
  dependencies: host_dependencies,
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

