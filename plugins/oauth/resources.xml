<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/oauth">
    <file>examples.txt</file>
    <file>pages/account.html</file>
    <file>pages/consent.html</file>
    <file>pages/error.html</file>
    <file>pages/head.html</file>
    <file>pages/link.html</file>
    <file>pages/sign-in.html</file>
    <file>pages/style.css</file>
    <file>sql/add-first-member.sql</file>
    <file>sql/add-installation.sql</file>
    <file>sql/add-sign-in-link.sql</file>
    <file>sql/end-member-sessions.sql</file>
    <file>sql/end-session.sql</file>
    <file>sql/find-installation.sql</file>
    <file>sql/find-members.sql</file>
    <file>sql/find-sign-in.sql</file>
    <file>sql/issue-tokens.sql</file>
    <file>sql/list-installations.sql</file>
    <file>sql/list-member-projects.sql</file>
    <file>sql/open-session.sql</file>
    <file>sql/revoke-installation.sql</file>
  </gresource>
</gresources>
