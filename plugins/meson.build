plugin_options = {'name_prefix': '', 'gnu_symbol_visibility': 'hidden'}
bundled_plugin_options = plugin_options + {'install': true, 'install_dir': plugin_install_dir}
bundled_plugins = []

subdir('projects')
subdir('database')
subdir('docs')

configure_file(
  input: 'defaults.conf',
  output: 'defaults.conf',
  copy: true,
  install_dir: plugin_install_dir,
)
