host_sources += files(
  'address.c',
  'certificate.c',
  'client.c',
  'exchange.c',
  'incoming.c',
  'listener.c',
  'origin.c',
  'relay.c',
  'tls.c',
)
host_dependencies += dependency('openssl', version: '>= 3.0', include_type: 'system')
