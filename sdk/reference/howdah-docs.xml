<?xml version="1.0"?>
<!DOCTYPE book PUBLIC "-//OASIS//DTD DocBook XML V4.3//EN"
  "http://www.oasis-open.org/docbook/xml/4.3/docbookx.dtd" [
  <!ENTITY % local.common.attrib "xmlns:xi CDATA #FIXED 'http://www.w3.org/2003/XInclude'">
]>
<book id="index">
  <bookinfo>
    <title>Howdah SDK Reference</title>
    <releaseinfo>
      There is one page for each header. A plugin includes howdah/howdah.h and builds with
      <command>pkg-config howdah</command>. That header leaves out admin.h, billing.h, clients.h,
      daemon.h, inventory.h, lifecycle.h, managed.h, masking.h, rights.h and sign-in.h, so include
      those by their own names. To write your first plugin, start with plugin-guide.md in the
      manual.
    </releaseinfo>
  </bookinfo>
  <chapter id="chapter-core">
    <title>The core</title>
    <para>
      Nearly every plugin needs these.
    </para>
    <xi:include href="xml/plugin.xml"/>
    <xi:include href="xml/call.xml"/>
    <xi:include href="xml/json.xml"/>
    <xi:include href="xml/error.xml"/>
    <xi:include href="xml/types.xml"/>
    <xi:include href="xml/project.xml"/>
    <xi:include href="xml/connection.xml"/>
    <xi:include href="xml/query.xml"/>
    <xi:include href="xml/result.xml"/>
    <xi:include href="xml/host.xml"/>
    <xi:include href="xml/settings.xml"/>
  </chapter>
  <chapter id="chapter-tools">
    <title>Tools that do more</title>
    <para>
      These help a tool to read and write the tables of a user, to speak with its client, and to
      obey masks.
    </para>
    <xi:include href="xml/table.xml"/>
    <xi:include href="xml/page.xml"/>
    <xi:include href="xml/cursor.xml"/>
    <xi:include href="xml/filter.xml"/>
    <xi:include href="xml/value.xml"/>
    <xi:include href="xml/writing.xml"/>
    <xi:include href="xml/transaction.xml"/>
    <xi:include href="xml/copy.xml"/>
    <xi:include href="xml/publication.xml"/>
    <xi:include href="xml/mask.xml"/>
    <xi:include href="xml/proposal.xml"/>
    <xi:include href="xml/dialogue.xml"/>
    <xi:include href="xml/content.xml"/>
    <xi:include href="xml/schema.xml"/>
  </chapter>
  <chapter id="chapter-extension-points">
    <title>Other extension points</title>
    <para>
      These add work that runs outside a call, commands, routes and checks.
    </para>
    <xi:include href="xml/operation.xml"/>
    <xi:include href="xml/background.xml"/>
    <xi:include href="xml/feed.xml"/>
    <xi:include href="xml/command.xml"/>
    <xi:include href="xml/request.xml"/>
    <xi:include href="xml/health.xml"/>
  </chapter>
  <chapter id="chapter-utilities">
    <title>Utilities</title>
    <para>
      These reach files, programs and servers beyond the project.
    </para>
    <xi:include href="xml/home.xml"/>
    <xi:include href="xml/http.xml"/>
    <xi:include href="xml/program.xml"/>
    <xi:include href="xml/url.xml"/>
    <xi:include href="xml/pool.xml"/>
    <xi:include href="xml/profile.xml"/>
    <xi:include href="xml/script.xml"/>
    <xi:include href="xml/ranking.xml"/>
  </chapter>
  <chapter id="chapter-embedding">
    <title>Running Howdah in another program</title>
    <para>
      These have libraries of their own.
    </para>
    <xi:include href="xml/howdah-host.xml"/>
    <xi:include href="xml/howdah-json-glib.xml"/>
  </chapter>
  <chapter id="chapter-interfaces">
    <title>The interfaces of bundled plugins</title>
    <para>
      Get each table of functions from hw_host_get_interface().
    </para>
    <xi:include href="xml/context.xml"/>
    <xi:include href="xml/graph.xml"/>
    <xi:include href="xml/sandbox.xml"/>
    <xi:include href="xml/sync.xml"/>
    <xi:include href="xml/admin.xml"/>
    <xi:include href="xml/billing.xml"/>
    <xi:include href="xml/clients.xml"/>
    <xi:include href="xml/managed.xml"/>
  </chapter>
  <chapter id="chapter-specialised">
    <title>Specialised headers</title>
    <para>
      These are for plugins that manage a deployment or replace a part of it. Few others need
      them.
    </para>
    <xi:include href="xml/capacity.xml"/>
    <xi:include href="xml/person.xml"/>
    <xi:include href="xml/daemon.xml"/>
    <xi:include href="xml/inventory.xml"/>
    <xi:include href="xml/lifecycle.xml"/>
    <xi:include href="xml/rights.xml"/>
    <xi:include href="xml/sql-plugin.xml"/>
    <xi:include href="xml/masking.xml"/>
    <xi:include href="xml/sign-in.xml"/>
  </chapter>
  <index id="api-index-full">
    <title>Index</title>
    <xi:include href="xml/api-index-full.xml"/>
  </index>
  <xi:include href="xml/annotation-glossary.xml"/>
</book>
