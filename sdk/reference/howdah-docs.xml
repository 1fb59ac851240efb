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
      <command>pkg-config howdah</command>. To write your first, start with plugin-guide.md in the
      manual. A program that embeds Howdah also uses howdah-host.h and howdah-json-glib.h.
    </releaseinfo>
  </bookinfo>
  <chapter id="headers">
    <title>Headers</title>
    <!-- The pages -->
  </chapter>
  <index id="api-index-full">
    <title>Index</title>
    <xi:include href="xml/api-index-full.xml"/>
  </index>
  <xi:include href="xml/annotation-glossary.xml"/>
</book>
