/* JSON-RPC's messages, and the rescue of an id from a message that cannot be read. */
#include "doors/mcp/rpc.h"
#include "pipeline/pipeline.h"

#define ID_MEMBER "\"id\":"

gboolean
hw_rpc_is_id (const HwJson *id)
{
  const char *digits = hw_json_as_digits (id);

  return hw_json_kind (id) == HW_JSON_STRING || (digits != NULL && strpbrk (digits, ".eE") == NULL);
}

GString *
hw_rpc_error (const HwJson *id, HwRpcCode code, HwJson *data, const char *format, ...)
{
  g_autoptr (HwJson) reply = hw_json_new_object ();
  g_autofree char *message = NULL;
  GString *text = g_string_new (NULL);
  HwJson *error;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  hw_json_set_string (reply, "jsonrpc", "2.0");
  if (hw_rpc_is_id (id))
    hw_json_set (reply, "id", hw_json_copy (id));
  error = hw_json_set_object (reply, "error");
  hw_json_set_integer (error, "code", code);
  hw_json_set_string (error, "message", message);
  if (data != NULL)
    hw_json_set (error, "data", data);
  hw_json_write (reply, HW_JSON_COMPACT, text);
  return text;
}

GString *
hw_rpc_error_from (const HwJson *id, HwRpcCode code, const GError *error)
{
  return hw_rpc_error (id, code, hw_error_to_envelope (error, NULL), "%s. %s", error->message,
                       hw_error_get_hint (error) ?: "");
}

GString *
hw_rpc_message (const char *id, const char *method, HwJson *params)
{
  g_autoptr (HwJson) message = hw_json_new_object ();
  GString *text = g_string_new (NULL);

  hw_json_set_string (message, "jsonrpc", "2.0");
  hw_json_set_string (message, "id", id);
  hw_json_set_string (message, "method", method);
  hw_json_set (message, "params", params);
  hw_json_write (message, HW_JSON_COMPACT, text);
  return text;
}

GString *
hw_rpc_begin_result (const HwJson *id, gsize expected_size)
{
  GString *text =
      g_string_append (g_string_sized_new (expected_size), "{\"jsonrpc\":\"2.0\",\"id\":");

  hw_json_write (id, HW_JSON_COMPACT, text);
  return g_string_append (text, ",\"result\":");
}

static void
end_member (HwIdScanner *scanner)
{
  scanner->member[scanner->length] = '\0';
  if (scanner->length < sizeof scanner->member - 1 && g_str_has_prefix (scanner->member, ID_MEMBER))
    g_strlcpy (scanner->id, scanner->member + strlen (ID_MEMBER), sizeof scanner->id);
  scanner->length = 0;
}

static void
scan_byte (HwIdScanner *scanner, char byte)
{
  if (scanner->in_string) {
    scanner->in_string = scanner->escaped || byte != '"';
    scanner->escaped = !scanner->escaped && byte == '\\';
  } else if (byte == '"') {
    scanner->in_string = TRUE;
  } else if (byte == '{' || byte == '[') {
    scanner->depth++;
    return;
  } else if (byte == ',' || byte == '}' || byte == ']') {
    if (scanner->depth == 1)
      end_member (scanner);
    scanner->depth -= byte != ',' && scanner->depth > 0;
    return;
  } else if (g_ascii_isspace (byte)) {
    return;
  }
  if (scanner->depth == 1 && scanner->length < sizeof scanner->member - 1)
    scanner->member[scanner->length++] = byte;
}

void
hw_id_scanner_feed (HwIdScanner *scanner, const char *text, gsize length)
{
  for (gsize i = 0; i < length; i++)
    scan_byte (scanner, text[i]);
}

HwJson *
hw_id_scanner_finish (const HwIdScanner *scanner)
{
  /* In a message that was cut short, what looks like the id may not be one. */
  return scanner->depth == 0 && !scanner->in_string ? hw_json_parse (scanner->id, -1, NULL) : NULL;
}

GString *
hw_rpc_parse_error (const char *text, gsize length, const GError *error)
{
  HwIdScanner scanner = { 0 };
  g_autoptr (HwJson) id = NULL;

  hw_id_scanner_feed (&scanner, text, length);
  id = hw_id_scanner_finish (&scanner);
  return hw_rpc_error_from (id, HW_RPC_PARSE_ERROR, error);
}

gboolean
hw_fail_oversized (GError **error)
{
  hw_fail (error, HW_CODE_VALIDATION, "Split the work over several smaller calls.",
           "the message is far larger than the limit of 1 MiB");
  hw_error_set_variant (error, "payload_exceeds_the_1_mib_mcp_limit");
  hw_error_set_detail (error, "direction", hw_json_new_string ("input"));
  return FALSE;
}
