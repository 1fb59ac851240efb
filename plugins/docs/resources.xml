<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/docs">
    <file>prompts/build_graph.json</file>
    <file>prompts/build_graph.md</file>
    <file>prompts/recover_operation.json</file>
    <file>prompts/recover_operation.md</file>
    <file>prompts/set_up_search.json</file>
    <file>prompts/set_up_search.md</file>
    <file>prompts/start_sync.json</file>
    <file>prompts/start_sync.md</file>
    <file>resources/manual.json</file>
    <file>tools/get_doc.json</file>
    <file>tools/search_docs.json</file>
  </gresource>
  <gresource prefix="/org/howdah/plugins/docs/manual">
    <file>access.md</file>
    <file>calls.md</file>
    <file>capacity.md</file>
    <file>change-feed.md</file>
    <file>clients.md</file>
    <file>configuration.md</file>
    <file>getting-started.md</file>
    <file>imports.md</file>
    <file>masking.md</file>
    <file>oauth.md</file>
    <file>operating.md</file>
    <file>operations.md</file>
    <file>oversight.md</file>
    <file>performance.md</file>
    <file>plugins.md</file>
    <file>projects.md</file>
    <file>rows.md</file>
    <file>values.md</file>
  </gresource>
</gresources>
