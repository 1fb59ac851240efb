<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/projects">
    <file>fragments/name.json</file>
    <file>fragments/project-result.json</file>
    <file>fragments/project.json</file>
    <file>fragments/readiness.json</file>
    <file>sql/observe.sql</file>
    <file>tools/attach_project.json</file>
    <file>tools/create_standard_project.json</file>
    <file>tools/delete_project.json</file>
    <file>tools/get_project.json</file>
    <file>tools/get_project_creation_options.json</file>
    <file>tools/get_project_status.json</file>
    <file>tools/get_project_url.json</file>
    <file>tools/list_projects.json</file>
    <file>tools/pause_project.json</file>
    <file>tools/restore_project.json</file>
    <file>tools/retry_project_provisioning.json</file>
    <file>tools/whoami.json</file>
  </gresource>
</gresources>
