host_sources += files(
  'client.c',
  'exchange.c',
  'framing.c',
  'http.c',
  'identify.c',
  'lease.c',
  'listener.c',
  'origin.c',
  'relay.c',
  'routes.c',
  'status.c',
)
