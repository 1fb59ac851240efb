project('howdah', 'c',
  version: '1.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=gnu11',
    'warning_level=2',
    'buildtype=debugoptimized',
    'pkgconfig.relocatable=true',
  ],
)

abi_major = '1'
plugin_folder = 'howdah-' + abi_major / 'plugins'
plugin_install_dir = get_option('libdir') / plugin_folder

# From one installed folder to another, so that no prefix is compiled in.
ways_to_prefix = {}
foreach option : ['bindir', 'libdir']
  way = ''
  foreach _ : get_option(option).split('/')
    way += '../'
  endforeach
  ways_to_prefix += {option: get_option(option).startswith('/') ? get_option('prefix') : way}
endforeach

compiler = meson.get_compiler('c')
gnome = import('gnome')

gio = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
# The plain gmodule-2.0 would export the host's symbols to plugins.
gmodule = dependency('gmodule-no-export-2.0', include_type: 'system')
libsoup = dependency('libsoup-3.0', version: '>= 3.2', include_type: 'system')
libpq = dependency('libpq', version: '>= 15.1', include_type: 'system')
libsodium = dependency('libsodium', include_type: 'system')
libm = compiler.find_library('m')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGETTEXT_PACKAGE="howdah"',
  '-DG_LOG_DOMAIN="howdah"',
  '-DHOWDAH_VERSION="@0@"'.format(meson.project_version()),
  compiler.get_supported_arguments(
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
    '-Wwrite-strings',
    '-fstack-protector-strong',
    # Symbols are bound at the start, and none of ours is interposed, so calls need no indirection.
    '-fno-plt',
    '-fno-semantic-interposition',
  ),
  language: 'c',
)
add_project_link_arguments('-Wl,-z,relro,-z,now', language: 'c')

subdir('sdk')
subdir('host')
subdir('plugins')
subdir('data')
subdir('po')
if get_option('tests')
  subdir('tests')
endif
