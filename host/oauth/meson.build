host_dependencies += dependency('libcurl', version: '>= 7.85', include_type: 'system')
host_sources += files(
  'authorize.c',
  'clients.c',
  'consent.c',
  'cookies.c',
  'documents.c',
  'fetch.c',
  'grants.c',
  'metadata.c',
  'oauth.c',
  'page.c',
  'public-address.c',
  'redirects.c',
  'sessions.c',
  'sign-in.c',
  'visit.c',
)
