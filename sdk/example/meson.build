project('example', 'c', default_options: ['c_std=gnu11', 'warning_level=2'])

shared_module('example',
  'example.c',
  import('gnome').compile_resources('example-resources', 'resources.xml', c_name: 'example'),
  dependencies: dependency('howdah', version: '>= 1.2'),
  gnu_symbol_visibility: 'hidden',
  name_prefix: '',
)
