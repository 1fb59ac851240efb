# oneDNN is opened on first use (model/encoder.c), so only its headers are needed here.
meson.get_compiler('c').check_header('dnnl.h', required: true)

bert_needs = [sdk, dependency('dl', required: false), meson.get_compiler('c').find_library('m')]

# The loops between the matrix products are vectorized in every kind of build. Tests link it too.
bert = declare_dependency(
  link_with: static_library('bert', 'model/bert.c', 'model/encoder.c', 'model/tokenizer.c',
    c_args: ['-O3', '-fopenmp-simd', '-fno-math-errno', '-fno-trapping-math'],
    dependencies: bert_needs,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: '.',
  dependencies: bert_needs,
)

context_dependencies = [bert, dependency('libcurl')]

context_plugin = shared_module('context',
  'collections/build.c',
  'collections/changes.c',
  'collections/collection.c',
  'collections/columns.c',
  'collections/interface.c',
  'collections/lexicon.c',
  'collections/operations.c',
  'collections/own-table.c',
  'collections/point-changes.c',
  'collections/points.c',
  'collections/preflight.c',
  'collections/readers.c',
  'collections/summaries.c',
  'collections/verify.c',
  'commands.c',
  'discovery.c',
  'embeddings/batch.c',
  'embeddings/configuration.c',
  'embeddings/generate.c',
  'embeddings/queries.c',
  'embeddings/queue.c',
  'embeddings/reconcile.c',
  'embeddings/settings.c',
  'embeddings/summaries.c',
  'embeddings/tools.c',
  'embeddings/usage.c',
  'follower.c',
  'made.c',
  'memo.c',
  'model/chunks.c',
  'model/install.c',
  'model/models.c',
  'model/remote.c',
  'origin.c',
  'plugin.c',
  'search/dense.c',
  'search/evidence.c',
  'search/formula.c',
  'search/hits.c',
  'search/joint.c',
  'search/lane.c',
  'search/lexical.c',
  'search/measures.c',
  'search/plan.c',
  'search/reach.c',
  'search/reader.c',
  'search/search.c',
  'search/strategies.c',
  'search/tools.c',
  'search/vectors.c',
  'support.c',
  'tally.c',
  'upkeep.c',
  gnome.compile_resources('context-resources', 'resources.xml', c_name: 'context'),
  dependencies: context_dependencies,
  kwargs: bundled_plugin_options,
)
bundled_plugins += context_plugin

bundled_plugins += fs.copyfile('context.plugin', kwargs: beside_plugins)
