<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/publication">
    <file>sql/find-publication.sql</file>
    <file>sql/list-additions.sql</file>
  </gresource>
</gresources>
