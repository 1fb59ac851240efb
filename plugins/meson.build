plugin_options = {'name_prefix': '', 'gnu_symbol_visibility': 'hidden'}
bundled_plugin_options = plugin_options + {
  'c_pch': '../../sdk/precompiled/gio-headers.h',
  'install': true,
  'install_dir': plugin_install_dir,
}
bundled_plugins = []
fs = import('fs')
beside_plugins = {'install': true, 'install_dir': plugin_install_dir}

subdir('projects')
subdir('database')
subdir('imports')
subdir('sync')
subdir('context')
subdir('graph')
subdir('debugging')
subdir('docs')
subdir('sandbox')
subdir('clusters')
subdir('sql')
subdir('changes')
subdir('console')
subdir('desktop')

subdir('admin')
subdir('backup')
subdir('billing')
subdir('clients')
subdir('managed')
subdir('masking')
subdir('oauth')
subdir('scaffold')

plugin_defaults = custom_target(
  input: 'defaults.conf',
  output: 'defaults.conf',
  command: [find_program('index-tools'), '@INPUT@'],
  capture: true,
  depends: bundled_plugins,
  kwargs: beside_plugins,
)
