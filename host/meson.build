host_sources = []
host_dependencies = [sdk_private, gmodule, libsoup, libsodium]
subdir('capacity')
subdir('cli')
subdir('core')
subdir('http')
subdir('masking')
subdir('mcp')
subdir('oauth')
subdir('operations')
subdir('pipeline')
subdir('plugins')
subdir('postgres')
subdir('store')

host_library = shared_library('howdah-host',
  host_sources,
  gnome.compile_resources('host-resources', 'data/host.gresource.xml',
    source_dir: 'data',
    c_name: 'host',
  ),
  c_args: '-DHOWDAH_PLUGIN_FOLDER="@0@"'.format(plugin_folder),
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

howdah = executable('howdah', 'main.c',
  c_args: '-DHOWDAH_LOCALE_FOLDER="@0@"'.format(get_option('prefix') / get_option('localedir')),
  dependencies: host,
  install_rpath: get_option('prefix') / get_option('libdir'),
  install: true,
)
