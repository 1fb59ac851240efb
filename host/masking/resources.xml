<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/masking">
    <file>sql/change-sightings.sql</file>
    <file>sql/forget.sql</file>
    <file>sql/list-columns.sql</file>
    <file>sql/recall-groups.sql</file>
    <file>sql/stamp-catalog.sql</file>
  </gresource>
</gresources>
