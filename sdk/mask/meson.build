sdk_sources += files(
  'catalog.c',
  'lineage.c',
  'mask.c',
  'node-tree.c',
  'pattern.c',
  'plan.c',
  'statement.c',
  'view.c',
  'words.c',
)
