<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/masked">
    <file>sql/people.sql</file>
    <file>tools/masking_built.json</file>
    <file>tools/masking_embed.json</file>
    <file>tools/masking_people.json</file>
    <file>tools/masking_run.json</file>
    <file>tools/masking_show.json</file>
  </gresource>
</gresources>
