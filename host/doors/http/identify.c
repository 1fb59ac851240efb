/* Finds out who is behind a request. Nearly always the cache knows, and no worker is needed. */
#include "doors/http/identify.h"
#include "doors/http/http-server.h"
#include "doors/http/parameters.h"
#include "doors/http/sign-in.h"
#include "pipeline/audit.h"
#include "postgres/profile.h"
#include "private/error-private.h"
#include "store/directory.h"
#include "store/installations.h"
#include "store/projects.h"

#define BEARER "Bearer "
#define CODE_AUTH_REQUIRED "AUTH_REQUIRED"
#define VARIANT_OTHER_URL "connection_url_does_not_match_the_approved_installation"

typedef struct {
  HwHttpExchange *exchange;
  HwExchangeFunc next;
  const char *authorization; /* these two belong to the exchange */
  const char *query;
  HwCaller *caller;
  GError *error;
} Identification;

static HwCaller *
find_caller (const Identification *identification, HwLookup lookup, GError **error)
{
  const HwHttpServer *http = identification->exchange->http;
  const char *header = identification->authorization;

  if (!http->authenticate && header == NULL)
    return hw_caller_new_local ();
  if (!http->authenticate) {
    hw_fail (error, HW_CODE_DENIED,
             "Remove the Authorization header, or start the server without --no-auth.",
             "this server runs without authentication, and takes no credentials");
    hw_error_set_variant (error, "insecure_local_mode_does_not_accept_credentials");
    return NULL;
  }
  if (header == NULL || g_ascii_strncasecmp (header, BEARER, strlen (BEARER)) != 0) {
    hw_fail (error, CODE_AUTH_REQUIRED, hw_sign_in_get_client_hint (http->pipeline->registry),
             "a bearer token is required");
    return NULL;
  }
  header += strlen (BEARER);
  return hw_sign_in_find_token_caller (http->pipeline->registry, http->pipeline->directory,
                                       header + strspn (header, " "), lookup, error);
}

static gboolean
deny_url (const char *approved, GError **error)
{
  hw_fail (error, HW_CODE_DENIED, NULL, "this URL is not the one that was approved");
  hw_error_set_variant (error, VARIANT_OTHER_URL);
  hw_error_set_hint (error, "Connect to " HW_MCP_PATH "%s%s, or authorize again for this URL.",
                     *approved != '\0' ? "?" : "", approved);
  return FALSE;
}

/* Some clients leave the query out of `resource`. Their approved URL is the first that they use,
 * and like any URL it can only narrow what the member allowed. */
static gboolean
check_approved_url (const Identification *identification, const HwConnectionParameters *asked,
                    HwLookup lookup, GError **error)
{
  const HwCaller *caller = identification->caller;
  const char *approved = caller->approved_parameters;
  g_autofree char *spelling = hw_parameters_spell (asked);
  g_autofree char *fixed = NULL;

  if (!hw_exchange_is_for_mcp (identification->exchange))
    return deny_url (approved ?: "", error);
  if (approved == NULL && lookup == HW_LOOKUP_CACHED)
    return hw_fail_would_block (error);
  if (approved == NULL)
    approved = fixed = hw_installations_fix_url (
        identification->exchange->http->pipeline->directory, caller->id, spelling, error);
  return approved != NULL && (strcmp (approved, spelling) == 0 || deny_url (approved, error));
}

static gboolean
narrow (HwView *view, const HwConnectionParameters *asked, GError **error)
{
  /* To a token for one project, the others look absent. */
  if (asked->project_id != NULL && view->project_id != NULL
      && strcmp (asked->project_id, view->project_id) != 0)
    return hw_fail_no_project (error);
  if (view->project_id == NULL)
    view->project_id = g_strdup (asked->project_id);
  view->read_only |= asked->read_only;
  view->compact = asked->compact;
  if (asked->features != NULL)
    hw_view_limit_features (view, (const char *const *) asked->features);
  return TRUE;
}

static gboolean
check_project (HwPipeline *pipeline, const HwView *view, HwLookup lookup, GError **error)
{
  g_autoptr (HwProject) project = NULL;

  if (view->project_id == NULL)
    return TRUE;
  if (!hw_caller_reaches (view->caller, view->project_id) && hw_projects_is_id (view->project_id))
    return hw_fail_no_project (error);
  project = hw_directory_find_project (pipeline->directory, view->project_id, lookup, NULL, error);
  return project != NULL;
}

static void
look_up (Identification *identification, HwLookup lookup)
{
  HwPipeline *pipeline = identification->exchange->http->pipeline;
  GError **error = &identification->error;
  g_auto (HwConnectionParameters) asked = { 0 };
  g_autoptr (HwView) view = NULL;
  HwCaller *caller;

  caller = find_caller (identification, lookup, error);
  identification->caller = caller;
  if (caller == NULL
      || !hw_parameters_parse (&asked, pipeline->registry, identification->query, error))
    return;
  if (caller->approved_parameters != NULL
      && !check_approved_url (identification, &asked, lookup, error))
    return;
  view = hw_view_new (hw_caller_ref (caller));
  view->remote = TRUE;
  /* A first URL becomes the approved one only once it is known to work. */
  if (narrow (view, &asked, error) && check_project (pipeline, view, lookup, error)
      && (!caller->is_installation || caller->approved_parameters != NULL
          || check_approved_url (identification, &asked, lookup, error)))
    identification->exchange->view = g_steal_pointer (&view);
}

static guint
choose_status (const GError *error)
{
  if (hw_error_is (error, CODE_AUTH_REQUIRED) || hw_error_is (error, HW_CODE_INVALID_TOKEN))
    return SOUP_STATUS_UNAUTHORIZED;
  /* Not 404, which a legacy client takes for a lost session. */
  if (hw_error_is (error, "PROJECT_NOT_FOUND")
      || g_strcmp0 (hw_error_get_variant (error), VARIANT_OTHER_URL) == 0)
    return SOUP_STATUS_FORBIDDEN;
  if (hw_error_is (error, HW_CODE_VALIDATION) || hw_error_is (error, HW_CODE_DENIED)
      || hw_error_is (error, "PROJECT_ID_INVALID"))
    return SOUP_STATUS_BAD_REQUEST;
  return SOUP_STATUS_SERVICE_UNAVAILABLE;
}

static const char *
advise_on_store (const HwStore *store)
{
  if (!hw_profile_check_not_stopped (store->options.profiles, store->options.config->store_profile,
                                     NULL))
    return "The operator has stopped it, and must run `howdah postgres start`.";
  return "Try again shortly; if it persists, the operator should run `howdah doctor`.";
}

void
hw_identify_challenge (HwHttpExchange *exchange, const char *problem, const char *scopes)
{
  const HwSignInInterface *sign_in = hw_sign_in_get_interface (exchange->http->pipeline->registry);
  g_autoptr (GString) header = g_string_new ("Bearer realm=\"howdah\"");

  if (problem != NULL)
    g_string_append_printf (header, ", error=\"%s\"", problem);
  if (sign_in != NULL && hw_exchange_is_for_mcp (exchange)) {
    g_autofree char *base = hw_exchange_dup_base (exchange);
    g_autofree char *more =
        sign_in->dup_challenge (sign_in, base, g_uri_get_query (exchange->request.uri), scopes);

    g_string_append_printf (header, ", %s", more);
  }
  hw_exchange_set_header (exchange, "WWW-Authenticate", header->str);
}

static void
refuse (HwHttpExchange *exchange, const HwCaller *caller, const GError *error)
{
  guint status = choose_status (error);
  gboolean presented = !hw_error_is (error, CODE_AUTH_REQUIRED);
  g_autoptr (GError) unavailable = NULL;

  /* The cause names hosts and paths, and we do not know who is asking. */
  if (status == SOUP_STATUS_SERVICE_UNAVAILABLE)
    hw_fail (&unavailable, HW_CODE_UNAVAILABLE, advise_on_store (exchange->http->pipeline->store),
             "the store cannot be reached, so access cannot be checked");
  else if (presented)
    hw_audit_note_refusal (exchange->http->pipeline, exchange->http->scheduler, caller, "connect",
                           error);
  if (status == SOUP_STATUS_UNAUTHORIZED)
    hw_identify_challenge (exchange, presented ? "invalid_token" : NULL, NULL);
  hw_exchange_fail (exchange, status, unavailable ?: error);
}

static void
conclude (gpointer data)
{
  g_autofree Identification *identification = data;
  g_autoptr (HwCaller) caller = identification->caller;
  g_autoptr (GError) error = identification->error;

  if (error != NULL)
    refuse (identification->exchange, caller, error);
  else
    identification->next (identification->exchange);
}

static void
look_up_in_store (gpointer identification)
{
  look_up (identification, HW_LOOKUP_RECENT);
}

void
hw_identify (HwHttpExchange *exchange, const char *query, HwExchangeFunc next)
{
  Identification *identification = g_new (Identification, 1);

  *identification =
      (Identification){ .exchange = exchange,
                        .next = next,
                        .authorization = hw_exchange_get_header (exchange, "Authorization"),
                        .query = query };
  look_up (identification, HW_LOOKUP_CACHED);
  if (!g_error_matches (identification->error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK)) {
    conclude (identification);
    return;
  }
  g_clear_error (&identification->error);
  g_clear_pointer (&identification->caller, hw_caller_unref);
  if (!hw_exchange_submit (exchange, "the store", look_up_in_store, conclude, identification))
    g_free (identification);
}
