<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/backup">
    <file>examples.txt</file>
  </gresource>
</gresources>
