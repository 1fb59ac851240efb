<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/consumer">
    <file>tools/consumer_double.json</file>
    <file>tools/consumer_future.json</file>
  </gresource>
</gresources>
