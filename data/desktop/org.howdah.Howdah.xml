<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN" "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!-- The object /org/howdah/Howdah. Every string named after a plural, or `result`, holds JSON. -->
<node>
  <interface name="org.howdah.Howdah">
    <!-- The tools, as MCP's tools/list has them. -->
    <method name="ListTools">
      <arg name="tools" type="s" direction="out"/>
    </method>
    <!-- As over MCP. A failure is the error org.howdah.Howdah.Error.CODE. -->
    <method name="CallTool">
      <arg name="name" type="s" direction="in"/>
      <arg name="arguments" type="s" direction="in"/>
      <arg name="result" type="s" direction="out"/>
    </method>
    <!-- Those that have not ended, then the latest that have. -->
    <method name="ListOperations">
      <arg name="operations" type="s" direction="out"/>
    </method>
    <!-- The proposals that wait for a person, each with its `summary`, which is plain text. -->
    <method name="ListApprovals">
      <arg name="approvals" type="s" direction="out"/>
    </method>
    <!-- The same four with typed values. An object is a{sv}, an array av, a scalar b, x, d or s,
         and null the empty signature (g). A number that neither x nor d holds is a string of its
         digits. Arguments may also use other integers, typed arrays and structs. -->
    <method name="ListToolsTyped">
      <arg name="tools" type="aa{sv}" direction="out"/>
    </method>
    <method name="CallToolTyped">
      <arg name="name" type="s" direction="in"/>
      <arg name="arguments" type="a{sv}" direction="in"/>
      <arg name="result" type="a{sv}" direction="out"/>
    </method>
    <method name="ListOperationsTyped">
      <arg name="operations" type="aa{sv}" direction="out"/>
    </method>
    <method name="ListApprovalsTyped">
      <arg name="approvals" type="aa{sv}" direction="out"/>
    </method>
    <!-- total is 0 while it is not known. -->
    <signal name="OperationChanged">
      <arg name="id" type="s"/>
      <arg name="project_id" type="s"/>
      <arg name="kind" type="s"/>
      <arg name="status" type="s"/>
      <arg name="stage" type="s"/>
      <arg name="processed" type="x"/>
      <arg name="total" type="x"/>
    </signal>
    <signal name="ApprovalRequested">
      <arg name="id" type="s"/>
      <arg name="project_id" type="s"/>
      <arg name="tool" type="s"/>
      <arg name="caller" type="s"/>
    </signal>
    <!-- status is approved, denied or expired. -->
    <signal name="ApprovalSettled">
      <arg name="id" type="s"/>
      <arg name="status" type="s"/>
    </signal>
  </interface>
</node>
