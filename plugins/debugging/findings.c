/* The forms in which findings are given. */
#include "debugging.h"

HwJson *
add_action (HwJson *actions, const char *action, const char *message, const char *tool)
{
  HwJson *item = hw_json_append (actions, hw_json_new_object ());

  hw_json_set_string (item, "action", action);
  hw_json_set_string (item, "message", message);
  hw_json_set_string (item, "tool", tool);
  if (tool != NULL)
    hw_json_set_object (item, "arguments");
  return item;
}

void
set_unmeasured (HwJson *object, const char *key, const char *reason)
{
  hw_json_set_nullable (object, key, NULL);
  hw_json_set_string (hw_json_ensure_object (object, "unmeasured"), key, reason);
}
