wire_sources = [
  files(
    'address.c',
    'certificate.c',
    'client.c',
    'incoming.c',
    'listener.c',
    'tls.c',
  ),
]
