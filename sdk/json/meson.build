sdk_sources += files(
  'json-bounds.c',
  'json-members.c',
  'json-parse.c',
  'json-write.c',
  'json.c',
  'schema-absence.c',
  'schema-compile.c',
  'schema-validate.c',
)
