<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/admin">
    <file>examples.txt</file>
    <file>sql/add-member.sql</file>
    <file>sql/add-token.sql</file>
    <file>sql/change-member.sql</file>
    <file>sql/decide-approval.sql</file>
    <file>sql/list-approvals.sql</file>
    <file>sql/list-audit.sql</file>
    <file>sql/list-members.sql</file>
    <file>sql/list-tokens.sql</file>
  </gresource>
</gresources>
