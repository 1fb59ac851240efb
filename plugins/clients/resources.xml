<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/clients">
    <file>examples.txt</file>
  </gresource>
</gresources>
