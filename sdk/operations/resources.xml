<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/operations">
    <file>sql/abandon.sql</file>
    <file>sql/begin-commit.sql</file>
    <file>sql/cancel.sql</file>
    <file>sql/claim.sql</file>
    <file>sql/count-active.sql</file>
    <file>sql/end.sql</file>
    <file>sql/evict.sql</file>
    <file>sql/find.sql</file>
    <file>sql/find-unreported.sql</file>
    <file>sql/insert.sql</file>
    <file>sql/join.sql</file>
    <file>sql/list-ended.sql</file>
    <file>sql/list-claimable.sql</file>
    <file>sql/list-latest.sql</file>
    <file>sql/list.sql</file>
    <file>sql/mark-cleaned.sql</file>
    <file>sql/release.sql</file>
    <file>sql/renew.sql</file>
    <file>sql/renew-starter.sql</file>
    <file>sql/repeat.sql</file>
    <file>sql/rewind.sql</file>
  </gresource>
</gresources>
