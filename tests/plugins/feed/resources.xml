<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/howdah/plugins/follower">
    <file>tools/follow.json</file>
  </gresource>
</gresources>
