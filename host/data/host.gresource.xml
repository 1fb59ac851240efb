<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/host">
    <file>additions.json</file>
    <file>compact.json</file>
    <file>manifest.schema.json</file>
    <file>migrations/0001-store.sql</file>
    <file>migrations/0002-members.sql</file>
    <file>migrations/0003-approvals.sql</file>
    <file>migrations/0004-operations.sql</file>
    <file>migrations/0005-capacity.sql</file>
    <file>sql/claim-execution.sql</file>
    <file>sql/decide-approval.sql</file>
    <file>sql/find-execution.sql</file>
    <file>sql/inspect-profile.sql</file>
    <file>sql/list-approvals.sql</file>
    <file>sql/list-audit.sql</file>
    <file>sql/list-projects.sql</file>
    <file>sql/list-tokens.sql</file>
    <file>sql/propose.sql</file>
    <file>sql/set-project-status.sql</file>
  </gresource>
</gresources>
