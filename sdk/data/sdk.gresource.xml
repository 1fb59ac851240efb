<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/sdk">
    <file>fragments/cursor.json</file>
    <file>fragments/filter.json</file>
    <file>fragments/limit.json</file>
    <file>sql/describe-table.sql</file>
    <file>sql/describe-type.sql</file>
    <file>sql/migration-state.sql</file>
  </gresource>
</gresources>
