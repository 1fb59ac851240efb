sdk_sources += files(
  'keys.c',
  'read.c',
  'watch.c',
)
sdk_sources += gnome.compile_resources('feed-resources', 'resources.xml', c_name: 'hw_feed')
