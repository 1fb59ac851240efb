<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/jobs">
    <file>tools/jobs_hold.json</file>
    <file>tools/jobs_look.json</file>
    <file>tools/jobs_start.json</file>
  </gresource>
</gresources>
