<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/debugging">
    <file>fragments/action.json</file>
    <file>fragments/metrics.json</file>
    <file>fragments/one-collection.json</file>
    <file>fragments/usage.json</file>
    <file>migrations/store/0001-samples.sql</file>
    <file>sql/advise.sql</file>
    <file>sql/find-indexes.sql</file>
    <file>sql/find-missing-grants.sql</file>
    <file>sql/list-latest.sql</file>
    <file>sql/list-sizes.sql</file>
    <file>sql/measure.sql</file>
    <file>sql/save-samples.sql</file>
    <file>tools/get_context_diagnostics.json</file>
    <file>tools/get_context_index_advice.json</file>
    <file>tools/get_context_index_diagnostics.json</file>
    <file>tools/get_context_query_stats.json</file>
    <file>tools/get_project_capacity.json</file>
    <file>tools/get_project_metrics.json</file>
    <file>tools/get_project_metrics_history.json</file>
    <file>tools/get_project_storage_usage.json</file>
    <file>tools/get_retrieval_readiness.json</file>
  </gresource>
</gresources>
