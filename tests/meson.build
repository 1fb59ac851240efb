subdir('plugins')
subdir('unit')
subdir('bench')
subdir('fuzz')

# Only so that the linter knows how it is compiled.
static_library('locks', 'races/locks.c', dependencies: gio, build_by_default: false)
