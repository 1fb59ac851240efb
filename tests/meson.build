# A plugin exports nothing to link with, so the programs that test its parts take its objects.
context_parts = {
  'objects': context_plugin.extract_all_objects(recursive: false),
  'dependencies': context_dependencies,
}
imports_parts = {
  'objects': imports_plugin.extract_all_objects(recursive: true),
  'include_directories': include_directories('../plugins/imports'),
  'dependencies': imports_dependencies,
}

subdir('plugins')
subdir('unit')
subdir('bench')
subdir('fuzz')

# Only so that the linter knows how it is compiled.
static_library('locks', 'races/locks.c', dependencies: gio, build_by_default: false)
