sdk_sources += files(
  'folder.c',
  'header.c',
  'manifest.c',
  'parameter.c',
  'review.c',
  'rules.c',
  'run.c',
  'source.c',
  'statement.c',
  'tokens.c',
)
