<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/example">
    <file>sql/list-indexes.sql</file>
    <file>tools/count_rows.json</file>
    <file>tools/empty_table.json</file>
    <file>tools/get_census.json</file>
    <file>tools/list_indexes.json</file>
    <file>tools/start_census.json</file>
  </gresource>
</gresources>
