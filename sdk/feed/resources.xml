<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/feed">
    <file>migrations/0001-log.sql</file>
    <file>migrations/0002-sweeping.sql</file>
    <file>migrations/0003-drift.sql</file>
    <file>migrations/0004-reading.sql</file>
    <file>migrations/0005-capturing.sql</file>
    <file>migrations/0006-watching.sql</file>
    <file>sql/inspect-table.sql</file>
    <file>sql/is-installed.sql</file>
    <file>sql/poll.sql</file>
    <file>sql/take-position.sql</file>
  </gresource>
</gresources>
