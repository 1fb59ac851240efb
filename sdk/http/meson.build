# libcurl is opened on first use (libcurl.c), so only its headers are needed here.
dependency('libcurl', version: '>= 7.85')

sdk_sources += files(
  'client.c',
  'freshness.c',
  'libcurl.c',
  'public-address.c',
)
