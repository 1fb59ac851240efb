# Outside this tree, the dependency is dependency('howdah').
shared_module('example',
  'example.c',
  gnome.compile_resources('example-resources', 'resources.xml', c_name: 'example'),
  dependencies: sdk,
  gnu_symbol_visibility: 'hidden',
  name_prefix: '',
)
