<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/docs">
    <file>tools/get_doc.json</file>
    <file>tools/search_docs.json</file>
  </gresource>
  <gresource prefix="/org/howdah/plugins/docs/manual">
    <file>access.md</file>
    <file>calls.md</file>
    <file>configuration.md</file>
    <file>getting-started.md</file>
    <file>operating.md</file>
    <file>performance.md</file>
    <file>plugins.md</file>
    <file>projects.md</file>
    <file>rows.md</file>
    <file>values.md</file>
  </gresource>
</gresources>
