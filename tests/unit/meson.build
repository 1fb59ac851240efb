foreach name : ['connection', 'json', 'query', 'schema']
  executable('test-' + name, 'test-@0@.c'.format(name), dependencies: sdk_private)
endforeach

executable('test-embedding', 'test-embedding.c', dependencies: host)

# The host's parts are hidden in its library, so these are built from their source.
executable('test-address',
  'test-address.c',
  '../../host/base/config.c',
  '../../host/wire/address.c',
  include_directories: '../../host',
  dependencies: sdk_private,
)
executable('test-scheduler',
  'test-scheduler.c',
  '../../host/base/scheduler.c',
  '../../host/base/source.c',
  include_directories: '../../host',
  dependencies: sdk,
)

plain_encoder = declare_dependency(
  sources: files('plain-encoder.c'),
  include_directories: '.',
  dependencies: bert,
)
executable('test-encoder', 'test-encoder.c', dependencies: plain_encoder)
