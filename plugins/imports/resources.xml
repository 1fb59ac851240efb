<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/imports">
    <file>examples.txt</file>
    <file>fragments/columns.json</file>
    <file>fragments/import-result.json</file>
    <file>fragments/import.json</file>
    <file>fragments/job.json</file>
    <file>fragments/name.json</file>
    <file>fragments/request.json</file>
    <file>sql/describe-target.sql</file>
    <file>sql/list-own-references.sql</file>
    <file>sql/name-constrained.sql</file>
    <file>sql/size-target.sql</file>
    <file>tools/cancel_import.json</file>
    <file>tools/get_import.json</file>
    <file>tools/list_imports.json</file>
    <file>tools/preview_import.json</file>
    <file>tools/start_import.json</file>
    <file>tools/upload_import_file.json</file>
  </gresource>
</gresources>
