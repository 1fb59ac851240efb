<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/sdk">
    <file>fragments/capacity-selection.json</file>
    <file>fragments/cursor.json</file>
    <file>fragments/depth.json</file>
    <file>fragments/direction.json</file>
    <file>fragments/entity.json</file>
    <file>fragments/filter.json</file>
    <file>fragments/labels.json</file>
    <file>fragments/limit.json</file>
    <file>fragments/operation.json</file>
    <file>fragments/project.json</file>
    <file>fragments/tenant.json</file>
    <file>sql/describe-parts.sql</file>
    <file>sql/describe-table.sql</file>
    <file>sql/describe-type.sql</file>
    <file>sql/describe-view.sql</file>
    <file>sql/find-names.sql</file>
    <file>sql/find-sequences.sql</file>
    <file>sql/find-tables.sql</file>
    <file>sql/migration-state.sql</file>
    <file>sql/stamp-lineage.sql</file>
    <file>sql/tally-writes.sql</file>
    <file>sql/trace-functions.sql</file>
    <file>sql/trace-relations.sql</file>
  </gresource>
</gresources>
