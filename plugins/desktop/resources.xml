<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/desktop">
    <file>examples.txt</file>
    <file>org.howdah.Howdah.xml</file>
  </gresource>
</gresources>
