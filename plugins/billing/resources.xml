<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/billing">
    <file>examples.txt</file>
    <file>sql/add-quote.sql</file>
    <file>sql/enter.sql</file>
    <file>sql/hold.sql</file>
    <file>sql/list-entries.sql</file>
    <file>sql/list-sampled.sql</file>
    <file>sql/list-spending.sql</file>
    <file>sql/read-account.sql</file>
    <file>sql/renew.sql</file>
    <file>sql/subscribe.sql</file>
  </gresource>
</gresources>
