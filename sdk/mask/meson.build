sdk_sources += files(
  'catalog.c',
  'lineage.c',
  'mask.c',
  'node-tree.c',
  'pattern.c',
  'plan.c',
  'set.c',
  'statement.c',
  'view.c',
  'words.c',
)
