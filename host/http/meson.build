host_dependencies += dependency('openssl', version: '>= 3.0', include_type: 'system')
host_sources += files(
  'address.c',
  'certificate.c',
  'client.c',
  'exchange.c',
  'http.c',
  'identify.c',
  'incoming.c',
  'listener.c',
  'origin.c',
  'parameters.c',
  'presence.c',
  'relay.c',
  'routes.c',
  'status.c',
  'streams.c',
  'tls.c',
)
