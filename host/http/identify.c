/* Finds out who is behind a request. Nearly always the cache knows, and no worker is needed. */
#include "http/identify.h"
#include "plugins/registry.h"
#include "store/directory.h"

#define BEARER "Bearer "
#define CODE_AUTH_REQUIRED "AUTH_REQUIRED"

typedef struct {
  HwHttpExchange *exchange;
  HwExchangeFunc next;
  const char *authorization; /* these two belong to the paused message */
  const char *query;
  GError *error;
} Identification;

static HwCaller *
find_caller (const Identification *identification, HwLookup lookup, GError **error)
{
  const HwHttp *http = identification->exchange->http;
  const char *header = identification->authorization;
  g_autofree char *hash = NULL;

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
    hw_fail (error, CODE_AUTH_REQUIRED,
             "Send the header `Authorization: Bearer TOKEN`; `howdah token create` makes a token.",
             "a bearer token is required");
    return NULL;
  }
  header += strlen (BEARER);
  hash = hw_hash_text (header + strspn (header, " "));
  return hw_directory_find_caller (http->server->directory, hash, lookup, NULL, error);
}

static gboolean
refuse_parameter (GError **error, const char *name, const char *rule)
{
  g_autofree char *valid = g_utf8_make_valid (name, MIN ((gssize) strlen (name), 64));

  hw_fail_field (error, HW_CODE_VALIDATION, valid,
                 "The URL takes project_id=ID, read_only=true, features=A,B and compact=true, each "
                 "at most once.",
                 "the URL's parameter \"%s\" %s", valid, rule);
  hw_error_set_variant (error, "invalid_connection_parameters");
  return FALSE;
}

static gboolean
select_features (HwView *view, const HwRegistry *registry, const char *list, GError **error)
{
  g_autoptr (HwJson) loaded = NULL;
  g_autofree char *listing = NULL, *rule = NULL;
  GStrv name;

  view->features = g_strsplit (list, ",", -1);
  for (name = view->features; *name != NULL && hw_registry_find_plugin (registry, *name) != NULL;
       name++)
    if (g_strv_contains ((const char *const *) name + 1, *name))
      return refuse_parameter (error, "features", "names a feature twice");
  if (*name == NULL && name != view->features)
    return TRUE;

  loaded = hw_registry_list_features (registry);
  listing = hw_json_to_string (loaded, HW_JSON_COMPACT);
  rule = g_strdup_printf ("names \"%.64s\", which is not loaded; the loaded features are %s",
                          *name != NULL ? *name : "", listing);
  refuse_parameter (error, "features", rule);
  hw_error_set_detail (error, "loaded_features", g_steal_pointer (&loaded));
  return FALSE;
}

static gboolean
apply_parameter (HwView *view, const HwRegistry *registry, const char *name, const char *value,
                 GError **error)
{
  if (strcmp (name, "features") == 0)
    return select_features (view, registry, value, error);
  if (strcmp (name, "read_only") == 0 || strcmp (name, "compact") == 0) {
    *(strcmp (name, "compact") == 0 ? &view->compact : &view->read_only) |=
        strcmp (value, "true") == 0;
    return strcmp (value, "true") == 0 || strcmp (value, "false") == 0
           || refuse_parameter (error, name, "must be true or false");
  }
  if (strcmp (name, "project_id") != 0)
    return refuse_parameter (error, name, "is not known");
  /* To a token for one project, the others look absent. */
  if (view->project_id != NULL)
    return strcmp (view->project_id, value) == 0 || hw_fail_no_project (error);
  view->project_id = g_strdup (value);
  return TRUE;
}

/* A misspelt read_only must not quietly give a connection that can write. */
static gboolean
apply_query (HwView *view, const HwRegistry *registry, const char *query, GError **error)
{
  g_auto (GStrv) pairs = g_strsplit (query, "&", -1);
  g_autoptr (GPtrArray) seen = g_ptr_array_new ();

  for (GStrv pair = pairs; *pair != NULL; pair++) {
    char *equals = strchr (*pair, '=');
    g_autofree char *value = equals != NULL ? g_uri_unescape_string (equals + 1, NULL) : NULL;

    if (**pair == '\0')
      continue;
    if (equals != NULL)
      *equals = '\0';
    if (value == NULL)
      return refuse_parameter (error, *pair, "has no readable value");
    if (g_ptr_array_find_with_equal_func (seen, *pair, g_str_equal, NULL))
      return refuse_parameter (error, *pair, "is given twice");
    g_ptr_array_add (seen, *pair);
    if (!apply_parameter (view, registry, *pair, value, error))
      return FALSE;
  }
  return TRUE;
}

static void
look_up (Identification *identification, HwLookup lookup)
{
  HwServer *server = identification->exchange->http->server;
  GError **error = &identification->error;
  HwCaller *caller = find_caller (identification, lookup, error);
  g_autoptr (HwView) view = caller != NULL ? hw_view_new (caller) : NULL;
  g_autoptr (HwProject) project = NULL;

  if (view == NULL
      || (identification->query != NULL
          && !apply_query (view, server->registry, identification->query, error)))
    return;
  if (view->project_id == NULL
      || (project =
              hw_directory_find_project (server->directory, view->project_id, lookup, NULL, error))
             != NULL)
    identification->exchange->view = g_steal_pointer (&view);
}

static void
refuse (HwHttpExchange *exchange, const GError *error)
{
  g_autoptr (GError) unavailable = NULL;

  if (hw_error_is (error, CODE_AUTH_REQUIRED) || hw_error_is (error, HW_CODE_INVALID_TOKEN)) {
    hw_exchange_set_header (exchange, "WWW-Authenticate",
                            hw_error_is (error, CODE_AUTH_REQUIRED)
                                ? "Bearer realm=\"howdah\""
                                : "Bearer realm=\"howdah\", error=\"invalid_token\"");
    hw_exchange_fail (exchange, SOUP_STATUS_UNAUTHORIZED, error);
  } else if (hw_error_is (error, "PROJECT_NOT_FOUND")) {
    /* Not 404, which a legacy client takes for a lost session. */
    hw_exchange_fail (exchange, SOUP_STATUS_FORBIDDEN, error);
  } else if (hw_error_is (error, HW_CODE_VALIDATION) || hw_error_is (error, HW_CODE_DENIED)
             || hw_error_is (error, "PROJECT_ID_INVALID")) {
    hw_exchange_fail (exchange, SOUP_STATUS_BAD_REQUEST, error);
  } else {
    /* The cause names hosts and paths, and we do not know who is asking. */
    hw_fail (&unavailable, HW_CODE_UNAVAILABLE,
             "Try again shortly; if it persists, the operator should run `howdah doctor`.",
             "the store cannot be reached, so access cannot be checked");
    hw_exchange_fail (exchange, SOUP_STATUS_SERVICE_UNAVAILABLE, unavailable);
  }
}

static void
conclude (gpointer data)
{
  g_autofree Identification *identification = data;
  g_autoptr (GError) error = identification->error;

  if (error != NULL)
    refuse (identification->exchange, error);
  else
    identification->next (identification->exchange);
}

static void
ask_store (gpointer identification)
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
  if (!hw_exchange_submit (exchange, "the store", ask_store, conclude, identification))
    g_free (identification);
}
