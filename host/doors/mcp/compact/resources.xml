<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/(compact)">
    <file>tools/call_read_tool.json</file>
    <file>tools/call_write_tool.json</file>
    <file>tools/describe_tool.json</file>
    <file>tools/find_tools.json</file>
  </gresource>
</gresources>
