project('application', 'c', default_options: ['c_std=gnu11', 'warning_level=2'])

executable('application', 'application.c',
  dependencies: [dependency('howdah-host'), dependency('howdah-json-glib')],
)
