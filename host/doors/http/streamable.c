/* MCP over Streamable HTTP.
 *
 * A legacy session is only its id: the revision, a letter for what the client can be asked, some
 * randomness, and a signature that binds them to the caller. So it costs no memory, survives a
 * restart and works on every host that has the key, which matters since some clients never
 * initialize again. It is no credential. */
#include "doors/http/streamable.h"
#include "doors/http/events.h"
#include "doors/http/identify.h"
#include "doors/mcp/modern.h"
#include "doors/mcp/protocol.h"
#include "doors/mcp/revision.h"
#include "doors/mcp/rpc.h"
#include "doors/mcp/subscriptions.h"

#include <sodium.h>

#define SESSION_HEADER "Mcp-Session-Id"
#define REVISION_LENGTH 10
#define RANDOM_LENGTH 20
#define SIGNED_LENGTH (REVISION_LENGTH + RANDOM_LENGTH)
#define SIGNATURE_LENGTH 32
#define MAX_ENDED_SESSIONS 10000

static char *
sign_session (const HwHttpExchange *exchange, const char *start, GError **error)
{
  g_autofree char *text =
      g_strdup_printf ("%.*s %s", SIGNED_LENGTH, start, exchange->view->caller->id);
  g_autofree char *signature =
      hw_secrets_sign (exchange->http->pipeline->secrets, HW_KEY_SESSIONS, text, error);

  return signature != NULL
             ? g_strdup_printf ("%.*s%.*s", SIGNED_LENGTH, start, SIGNATURE_LENGTH, signature)
             : NULL;
}

/* Returns the session's revision, or NULL if it is not one of this caller's. */
static const char *
check_session (const HwHttpExchange *exchange, const char *session)
{
  g_autofree char *expected = strlen (session) == SIGNED_LENGTH + SIGNATURE_LENGTH
                                  ? sign_session (exchange, session, NULL)
                                  : NULL;
  g_autofree char *revision = g_strndup (session, REVISION_LENGTH);

  if (expected == NULL || sodium_memcmp (expected, session, strlen (session)) != 0
      || g_hash_table_contains (exchange->http->ended_sessions, session))
    return NULL;
  return hw_revision_find_legacy (revision);
}

static void
refuse_session (HwHttpExchange *exchange, const HwJson *id, gboolean given)
{
  hw_exchange_respond_text (
      exchange, given ? SOUP_STATUS_NOT_FOUND : SOUP_STATUS_BAD_REQUEST,
      hw_rpc_error (
          id, HW_RPC_INVALID_REQUEST, NULL, "%s",
          given
              ? "the session is unknown or has ended; send initialize again"
              : "the " SESSION_HEADER
                " header is missing; send initialize first, or use revision " HW_REVISION_MODERN));
}

/* FALSE means that the request has been answered. */
static gboolean
enter_session (HwHttpExchange *exchange, HwPeer *peer, const HwJson *message)
{
  const char *session = hw_exchange_get_header (exchange, SESSION_HEADER);
  const char *revision;

  if (hw_mcp_negotiate (peer, message)) {
    g_autofree char *settled = g_strdup_printf ("%s%c", peer->revision, 'A' + peer->can_ask);
    g_autofree char *start = hw_random_text (settled, RANDOM_LENGTH - 1);
    g_autoptr (GError) error = NULL;
    g_autofree char *created = sign_session (exchange, start, &error);

    if (created != NULL)
      hw_exchange_set_header (exchange, SESSION_HEADER, created);
    else
      hw_exchange_respond_text (
          exchange, SOUP_STATUS_OK,
          hw_rpc_error_from (hw_json_get (message, "id"), HW_RPC_INTERNAL_ERROR, error));
    return created != NULL;
  }
  /* A faulty initialize gets the protocol's own error, and a modern client's notification need not
   * carry anything that marks it as modern. */
  if (hw_json_has_string (message, "method", "initialize")
      || (session == NULL && hw_json_kind (message) == HW_JSON_OBJECT
          && hw_json_get (message, "id") == NULL))
    return TRUE;
  revision = session != NULL ? check_session (exchange, session) : NULL;
  if (revision == NULL) {
    refuse_session (exchange, hw_json_get (message, "id"), session != NULL);
    return FALSE;
  }
  peer->session = session;
  peer->can_ask = session[REVISION_LENGTH] - 'A';
  peer->revision = hw_revision_find_legacy (peer->version_header) ?: revision;
  return TRUE;
}

static gboolean
has_json_body (const HwHttpExchange *exchange)
{
  static const char json[] = "application/json";
  const char *type = hw_exchange_get_header (exchange, "Content-Type");

  return type != NULL && g_ascii_strncasecmp (type, json, strlen (json)) == 0
         && strchr ("; ", type[strlen (json)]) != NULL;
}

static void
post (HwHttpExchange *exchange)
{
  const GString *body = exchange->request.body;
  HwPeer peer = {
    .view = exchange->view,
    .revision = HW_REVISION_NEWEST_LEGACY,
    .over_http = TRUE,
    .version_header = hw_exchange_get_header (exchange, "MCP-Protocol-Version"),
    .method_header = hw_exchange_get_header (exchange, "Mcp-Method"),
    .name_header = hw_exchange_get_header (exchange, "Mcp-Name"),
    .disconnect = hw_client_get_cancellable (exchange->client),
  };
  g_autoptr (GError) error = NULL;
  g_autoptr (HwJson) message = NULL;

  /* A web page can send any other type without asking first. */
  if (!has_json_body (exchange)) {
    hw_exchange_refuse (exchange, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                        "Send the header `Content-Type: application/json`.",
                        "the body must be JSON");
    return;
  }
  message = hw_json_parse (body->str, (gssize) body->len, &error);
  if (message == NULL)
    hw_exchange_respond_text (exchange, SOUP_STATUS_BAD_REQUEST,
                              hw_rpc_parse_error (body->str, body->len, error));
  else if (hw_modern_applies (message, peer.version_header)
           || enter_session (exchange, &peer, message))
    hw_mcp_receive (exchange->http->mcp, &peer, g_steal_pointer (&message),
                    hw_events_get_channel (exchange));
}

static void
end_session (HwHttpExchange *exchange, const char *session)
{
  GHashTable *ended = exchange->http->ended_sessions;

  if (check_session (exchange, session) == NULL) {
    refuse_session (exchange, NULL, TRUE);
    return;
  }
  /* Forgetting is harmless: the id still opens nothing without its token. */
  if (g_hash_table_size (ended) >= MAX_ENDED_SESSIONS)
    g_hash_table_remove_all (ended);
  g_hash_table_add (ended, g_strdup (session));
  hw_subscriptions_end_session (exchange->http->mcp, session);
  hw_exchange_respond (exchange, SOUP_STATUS_OK, NULL);
}

static void
open_session_stream (HwHttpExchange *exchange, const char *session)
{
  HwPeer peer = { .view = exchange->view,
                  .session = session,
                  .disconnect = hw_client_get_cancellable (exchange->client) };

  if (check_session (exchange, session) == NULL) {
    refuse_session (exchange, NULL, TRUE);
    return;
  }
  hw_events_begin (exchange);
  hw_subscriptions_attach (exchange->http->mcp, &peer, hw_events_get_channel (exchange));
}

static void
serve_identified (HwHttpExchange *exchange)
{
  const char *session = hw_exchange_get_header (exchange, SESSION_HEADER);
  gboolean in_session =
      session != NULL
      && !hw_modern_applies (NULL, hw_exchange_get_header (exchange, "MCP-Protocol-Version"));

  if (hw_exchange_has_method (exchange, "POST"))
    post (exchange);
  else if (in_session && hw_exchange_has_method (exchange, "DELETE"))
    end_session (exchange, session);
  else if (in_session && hw_exchange_has_method (exchange, "GET")
           && hw_events_get_channel (exchange).send != NULL)
    open_session_stream (exchange, session);
  else
    hw_exchange_refuse_method (exchange, "POST");
}

void
hw_streamable_serve (HwHttpExchange *exchange)
{
  hw_identify (exchange, g_uri_get_query (exchange->request.uri), serve_identified);
}
