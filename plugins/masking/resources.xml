<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/masking">
    <file>sql/change-columns.sql</file>
    <file>sql/find-groups.sql</file>
    <file>sql/forget.sql</file>
    <file>sql/list-columns.sql</file>
    <file>sql/stamp-catalog.sql</file>
  </gresource>
</gresources>
