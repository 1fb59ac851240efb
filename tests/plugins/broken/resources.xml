<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/bad_manifest/tools">
    <file alias="tool.json">bad_manifest/tool.json</file>
  </gresource>
  <gresource prefix="/org/howdah/plugins/duplicate/tools">
    <file alias="tool.json">duplicate/tool.json</file>
  </gresource>
  <gresource prefix="/org/howdah/plugins/unportable/tools">
    <file alias="tool.json">unportable/tool.json</file>
  </gresource>
</gresources>
