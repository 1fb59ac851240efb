<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/sql">
    <file>fragments/parameters.json</file>
    <file>fragments/query.json</file>
    <file>fragments/started.json</file>
    <file>migrations/store/0001-readers.sql</file>
    <file>sql/find-faults.sql</file>
    <file>sql/find-leak.sql</file>
    <file>sql/list-activity.sql</file>
    <file>sql/list-columns.sql</file>
    <file>sql/list-files.sql</file>
    <file>sql/list-grants.sql</file>
    <file>sql/list-locks.sql</file>
    <file>sql/list-new-indexes.sql</file>
    <file>sql/list-top-queries.sql</file>
    <file>tools/advise_indexes.json</file>
    <file>tools/check_database_health.json</file>
    <file>tools/execute_sql.json</file>
    <file>tools/explain_sql.json</file>
    <file>tools/get_top_queries.json</file>
    <file>tools/list_activity.json</file>
    <file>tools/rehearse_migration.json</file>
  </gresource>
</gresources>
