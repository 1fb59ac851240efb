/* Content blocks and choices. They gather in the call's result, where the host finds them. */
#include "private/extension-private.h"

static HwJson *
add_item (HwCall *call, const char *list)
{
  return hw_json_append (hw_json_ensure_array (call->result, list), hw_json_new_object ());
}

static HwJson *
add_block (HwCall *call, const char *type)
{
  HwJson *block = add_item (call, "content");

  hw_json_set_string (block, "type", type);
  return block;
}

HwJson *
hw_call_add_text (HwCall *call, const char *text)
{
  HwJson *block = add_block (call, "text");

  hw_json_set_string (block, "text", text);
  return block;
}

HwJson *
hw_call_add_media (HwCall *call, const char *mime_type, gconstpointer data, gsize length)
{
  HwJson *block = add_block (call, g_str_has_prefix (mime_type, "audio/") ? "audio" : "image");
  g_autofree char *encoded = g_base64_encode (data, length);

  hw_json_set_string (block, "data", encoded);
  hw_json_set_string (block, "mimeType", mime_type);
  return block;
}

HwJson *
hw_call_add_document (HwCall *call, const char *uri, const char *mime_type, const char *text)
{
  HwJson *block = add_block (call, "resource");
  HwJson *resource = hw_json_set_object (block, "resource");

  hw_json_set_string (resource, "uri", uri);
  hw_json_set_string (resource, "mimeType", mime_type);
  hw_json_set_string (resource, "text", text);
  return block;
}

HwJson *
hw_call_add_link (HwCall *call, const char *uri, const char *name)
{
  HwJson *block = add_block (call, "resource_link");

  hw_json_set_string (block, "uri", uri);
  hw_json_set_string (block, "name", name);
  return block;
}

void
hw_call_add_choice (HwCall *call, const char *title, ...)
{
  HwJson *choice = add_item (call, "choices");
  HwJson *values = hw_json_set_object (choice, "values");
  va_list pairs;

  hw_json_set_string (choice, "title", title);
  va_start (pairs, title);
  for (const char *name = va_arg (pairs, const char *); name != NULL;
       name = va_arg (pairs, const char *))
    hw_json_set_string (values, name, va_arg (pairs, const char *));
  va_end (pairs);
}
