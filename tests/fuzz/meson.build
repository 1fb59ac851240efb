# `./dev fuzz` builds these with clang. Other builds only tell the linter how they are compiled.
fuzzers = {
  'core': {
    'sources': '../../host/wire/incoming.c',
    'include_directories': '../../host',
    'dependencies': [sdk_private, libpq, libsoup],
  },
  'imports': imports_parts,
  'context': context_parts,
  'graph': {
    'objects': graph_plugin.extract_all_objects(recursive: true),
    'include_directories': '../../plugins/graph',
    'dependencies': graph_dependencies,
  },
}

foreach name, parts : fuzzers
  executable(name, name + '.c', 'fuzz.c',
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
    kwargs: parts,
  )
endforeach
