<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/scaffold">
    <file>examples.txt</file>
    <file>sql-template/README.md.in</file>
    <file>sql-template/add_note.sql.in</file>
    <file>sql-template/find.sql.in</file>
    <file>sql-template/manifest.conf.in</file>
    <file>template/README.md.in</file>
    <file>template/meson.build.in</file>
    <file>template/plugin.c.in</file>
    <file>template/resources.xml.in</file>
    <file>template/test.sh.in</file>
    <file>template/tools/greet.json.in</file>
  </gresource>
</gresources>
