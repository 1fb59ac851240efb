/* What revision 2026-07-28 asks of every request, and adds to every result. */
#include "doors/mcp/modern.h"
#include "doors/mcp/revision.h"
#include "doors/mcp/rpc.h"

#include <sodium.h>

#define VERSION_KEY HW_META_PREFIX "protocolVersion"
#define CAPABILITIES_KEY HW_META_PREFIX "clientCapabilities"
#define BASE64_OPENING "=?base64?"
#define BASE64_CLOSING "?="
/* A project's state or a token's rights can change a listing at any moment. */
#define LISTING_MILLISECONDS 1000

static const HwJson *
get_meta (const HwJson *message)
{
  return hw_json_get (hw_json_get (message, "params"), "_meta");
}

gboolean
hw_modern_applies (const HwJson *message, const char *version_header)
{
  return hw_json_get (get_meta (message), VERSION_KEY) != NULL
         || (version_header != NULL && hw_revision_find_legacy (version_header) == NULL);
}

/* g_base64_decode() would pass over whatever is not base64. */
static gboolean
header_equals (const char *header, const char *value)
{
  gsize length, frame = strlen (BASE64_OPENING BASE64_CLOSING);
  g_autofree guchar *decoded = NULL;

  if (header == NULL)
    return FALSE;
  length = strlen (header);
  if (length < frame || !g_str_has_prefix (header, BASE64_OPENING)
      || !g_str_has_suffix (header, BASE64_CLOSING))
    return strcmp (header, value) == 0;
  decoded = g_malloc (length);
  return sodium_base642bin (decoded, length, header + strlen (BASE64_OPENING), length - frame, NULL,
                            &length, NULL, sodium_base64_VARIANT_ORIGINAL)
             == 0
         && length == strlen (value) && memcmp (decoded, value, length) == 0;
}

static const char *
find_wrong_header (const HwPeer *peer, const HwJson *message, const char *version)
{
  const char *method = hw_json_get_string (message, "method");
  gboolean named = strcmp (method, "tools/call") == 0 || strcmp (method, "prompts/get") == 0;
  const char *name =
      named || strcmp (method, "resources/read") == 0
          ? hw_json_get_string (hw_json_get (message, "params"), named ? "name" : "uri")
          : NULL;

  if (g_strcmp0 (peer->version_header, version) != 0)
    return "MCP-Protocol-Version";
  if (g_strcmp0 (peer->method_header, method) != 0)
    return "Mcp-Method";
  if (name != NULL && !header_equals (peer->name_header, name))
    return "Mcp-Name";
  return NULL;
}

GString *
hw_modern_check (const HwPeer *peer, const HwJson *message)
{
  const HwJson *id = hw_json_get (message, "id");
  const char *version = hw_json_get_string (get_meta (message), VERSION_KEY);
  const char *header;
  HwJson *data;

  if (version == NULL
      || hw_json_kind (hw_json_get (get_meta (message), CAPABILITIES_KEY)) != HW_JSON_OBJECT)
    return hw_rpc_error (id, HW_RPC_INVALID_PARAMS, NULL,
                         "params._meta must have " VERSION_KEY " and " CAPABILITIES_KEY
                         ", unless the protocol version is an initialize-based one");
  header = peer->over_http ? find_wrong_header (peer, message, version) : NULL;
  if (header != NULL)
    return hw_rpc_error (id, HW_RPC_HEADER_MISMATCH, NULL,
                         "the header %s is missing or differs from the body", header);
  if (strcmp (version, HW_REVISION_MODERN) == 0)
    return NULL;

  data = hw_json_new_object ();
  hw_json_set (data, "supported", hw_revision_list ());
  hw_json_set_string (data, "requested", version);
  return hw_rpc_error (id, HW_RPC_UNSUPPORTED_VERSION, data,
                       "unsupported protocol version; use " HW_REVISION_MODERN
                       ", or begin with initialize for an older one");
}

const HwJson *
hw_modern_get (const HwJson *message, const char *key)
{
  return hw_json_get (get_meta (message), key);
}

void
hw_modern_append_result_members (GString *text, const char *type)
{
  g_string_append (g_string_append (text, "\"resultType\":\""), type);
  g_string_append (text, "\",\"_meta\":{\"" HW_META_PREFIX
                         "serverInfo\":{\"name\":\"howdah\",\"version\":\"" HOWDAH_VERSION "\"}},");
}

void
hw_modern_add_caching (HwJson *result)
{
  hw_json_set_integer (result, "ttlMs", LISTING_MILLISECONDS);
  hw_json_set_string (result, "cacheScope", "private");
}
