<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.howdah.Howdah</id>
  <name>Howdah</name>
  <summary>Give AI agents safe access to PostgreSQL</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Howdah is an MCP server that lets AI agents read, search and write PostgreSQL databases within
      the limits that you set. Its console imports files, indexes tables, and shows what agents have
      done. A notification asks you before an agent does anything that needs your approval.
    </p>
  </description>
  <launchable type="desktop-id">org.howdah.Howdah.desktop</launchable>
  <provides>
    <binary>howdah</binary>
    <dbus type="user">org.howdah.Howdah</dbus>
  </provides>
  <translation type="gettext">howdah</translation>
  <content_rating type="oars-1.1"/>
</component>
