/* The operator's objects. Every path is made here, so no request leaves its API group. */
#include "clusters.h"

#define GROUP_PATH "/apis/pgv2.percona.com/v2"
#define OBJECT_NAME "\\A[a-z0-9]([a-z0-9.-]*[a-z0-9])?\\z"
#define RELATED_PAGE 100
#define MAX_CANDIDATES 2000
#define MAX_OFFERED 5
#define MAX_NAME_BYTES 253

HwJson *
send_request (Job *job, const char *plural, const char *name, const char *query, Request request,
              GError **error)
{
  g_autoptr (GString) path = g_string_new (GROUP_PATH);

  if (job->kubeconfig_failure != NULL) {
    g_propagate_error (error, g_error_copy (job->kubeconfig_failure));
    return NULL;
  }
  if (name != NULL && !g_regex_match_simple (OBJECT_NAME, name, 0, 0)) {
    hw_fail (error, CODE_API, NULL, "nothing can have the name \"%s\"", name);
    hw_error_set_detail (error, "status", hw_json_new_integer (404));
    return NULL;
  }
  if (job->client == NULL)
    job->client = client_new (job->kubeconfig, job->context, &job->state->credentials,
                              hw_call_get_cancellable (job->call), error);
  if (job->client == NULL)
    return NULL;
  if (job->namespace != NULL)
    g_string_append_printf (path, "/namespaces/%s", job->namespace);
  g_string_append_printf (path, "/%s%s%s%s%s", plural, name != NULL ? "/" : "", name ?: "",
                          query != NULL ? "?" : "", query ?: "");
  request.path = path->str;
  return client_send (job->client, request, error);
}

HwJson *
list_objects (Job *job, const char *plural, guint limit, const char *token, GError **error)
{
  g_autofree char *escaped = g_uri_escape_string (token ?: "", NULL, FALSE);
  g_autofree char *query = g_strdup_printf ("limit=%u&continue=%s", limit, escaped);

  return send_request (job, plural, NULL, query, (Request){ .method = "GET" }, error);
}

const char *
get_next_token (const HwJson *page)
{
  const char *token = hw_json_as_string (get_path (page, "metadata.continue"));

  return token != NULL && *token != '\0' ? token : NULL;
}

HwJson *
list_related (Job *job, const char *plural, const char *path, GError **error)
{
  g_autoptr (HwJson) related = hw_json_new_array ();
  g_autofree char *token = NULL;

  do {
    g_autoptr (HwJson) page = list_objects (job, plural, RELATED_PAGE, token, error);
    const HwJson *items = hw_json_get (page, "items");

    if (page == NULL)
      return NULL;
    for (guint i = 0; i < hw_json_length (items); i++)
      if (g_strcmp0 (hw_json_as_string (get_path (hw_json_at (items, i), path)), job->cluster) == 0)
        hw_json_append (related, hw_json_copy (hw_json_at (items, i)));
    g_free (token);
    token = g_strdup (get_next_token (page));
  } while (token != NULL);
  return g_steal_pointer (&related);
}

/* The fewest edits that make one of the other, where being a part of it counts as two. */
static guint
measure_edit_distance (const char *wanted, const char *name)
{
  gsize length = MIN (strlen (name), MAX_NAME_BYTES);
  guint row[MAX_NAME_BYTES + 1];

  for (gsize j = 0; j <= length; j++)
    row[j] = (guint) j;
  for (const char *letter = wanted; *letter != '\0'; letter++) {
    guint diagonal = row[0]++;

    for (gsize j = 1; j <= length; j++) {
      guint best = MIN (MIN (row[j], row[j - 1]) + 1, diagonal + (*letter != name[j - 1]));

      diagonal = row[j];
      row[j] = best;
    }
  }
  return strstr (name, wanted) != NULL || strstr (wanted, name) != NULL ? MIN (row[length], 2)
                                                                        : row[length];
}

/* Only names that the caller could list. */
static void
suggest_similar_names (Job *job, GError **error)
{
  g_autoptr (HwJson) page = send_request (
      job, CLUSTERS, NULL,
      "limit=" G_STRINGIFY (MAX_CANDIDATES), (Request){ "GET", .names_only = TRUE }, NULL);
  g_autofree char *wanted = g_ascii_strdown (job->name, -1);
  const HwJson *items = hw_json_get (page, "items");
  g_autoptr (GString) names = g_string_new (NULL);
  guint offered = 0;

  for (guint distance = 0; distance <= CLAMP (strlen (wanted) / 3, 2, 4); distance++)
    for (guint i = 0; i < hw_json_length (items) && offered < MAX_OFFERED; i++) {
      const char *name =
          hw_json_as_string (get_path (hw_json_at (items, i), "metadata.name")) ?: "";

      if (!is_allowed (job, "cluster_allowlist", name)
          || measure_edit_distance (wanted, name) != distance)
        continue;
      g_string_append_printf (names, "%s%s", offered > 0 ? ", " : "", name);
      offered++;
    }
  if (offered > 0)
    hw_error_set_hint (error, "Did you mean %s? list_clusters shows them all.", names->str);
  else if (page != NULL || strstr ((*error)->message, job->name) != NULL)
    hw_error_set_hint (error, "list_clusters shows the names and their namespaces.");
}

HwJson *
get_object (Job *job, const char *plural, GError **error)
{
  HwJson *object = send_request (job, plural, job->name, NULL, (Request){ .method = "GET" }, error);

  if (get_api_status (*error) == 404 && strcmp (plural, CLUSTERS) == 0)
    suggest_similar_names (job, error);
  else if (get_api_status (*error) == 404)
    hw_error_set_hint (error, "list_backups shows the names.");
  return object;
}
