<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/host">
    <file>offer.schema.json</file>
  </gresource>
</gresources>
