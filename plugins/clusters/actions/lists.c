/* The listings. A cursor holds Kubernetes' own token, so its pages show one moment. */
#include "actions.h"

/* An object is a hundred times larger than its summary, so few are held at once. */
#define MAX_FETCHED 50U
/* Allowlists may pass over nearly all; then a page ends early, with a cursor. */
#define MAX_REQUESTS 100

/* Returns NULL for an object that the caller may not see. */
typedef HwJson *(*ShowFunc) (const Job *job, const HwJson *object);

static char *
dup_scope (const Job *job)
{
  return g_strjoin (" ", job->tool->name, job->context ?: "", job->namespace ?: "", NULL);
}

static gboolean
read_cursor (const Job *job, char **token, GError **error)
{
  const char *cursor = hw_call_get_string (job->call, "cursor") ?: "";
  g_autofree char *scope = dup_scope (job);
  g_autoptr (HwJson) position = NULL;

  if (*cursor == '\0')
    return TRUE;
  position = hw_cursor_decode (scope, cursor, error);
  if (position == NULL)
    return FALSE;
  *token = g_strdup (hw_json_as_string (position));
  if (*token == NULL)
    return hw_cursor_refuse (error);
  return TRUE;
}

static void
write_cursor (Job *job, const char *token)
{
  g_autofree char *scope = dup_scope (job);
  g_autoptr (HwJson) position = hw_json_new_string (token);
  g_autofree char *cursor = token != NULL ? hw_cursor_encode (scope, position) : NULL;

  hw_json_set_string (job->result, "next_cursor", cursor);
}

static gboolean
list (Job *job, const char *plural, ShowFunc show, GError **error)
{
  guint limit = (guint) hw_call_get_integer (job->call, "limit");
  HwJson *shown = hw_json_set_array (job->result, "items");
  g_autofree char *token = NULL;
  int requests = 0;

  if (!read_cursor (job, &token, error))
    return FALSE;
  do {
    g_autoptr (HwJson) page =
        list_objects (job, plural, MIN (limit - hw_json_length (shown), MAX_FETCHED), token, error);
    const HwJson *items = hw_json_get (page, "items");

    if (page == NULL)
      return FALSE;
    for (guint i = 0; i < hw_json_length (items); i++) {
      HwJson *item = show (job, hw_json_at (items, i));

      if (item != NULL)
        hw_json_append (shown, item);
    }
    g_free (token);
    token = g_strdup (get_next_token (page));
    requests++;
  } while (token != NULL && hw_json_length (shown) < limit && requests < MAX_REQUESTS);
  write_cursor (job, token);
  return TRUE;
}

gboolean
list_contexts (Job *job, GError **error)
{
  const HwJson *contexts = hw_json_get (job->kubeconfig, "contexts");
  const char *current = hw_json_get_string (job->state->settings, "context")
                            ?: hw_json_get_string (job->kubeconfig, "current");
  HwJson *shown = hw_json_set_array (job->result, "items");
  g_autofree char *first = NULL;

  if (job->kubeconfig == NULL) {
    g_propagate_error (error, g_error_copy (job->kubeconfig_failure));
    return FALSE;
  }
  if (!read_cursor (job, &first, error))
    return FALSE;
  for (guint i = 0; i < hw_json_length (contexts); i++) {
    const char *name = hw_json_key_at (contexts, i);
    HwJson *item;

    if (!is_allowed (job, "context_allowlist", name)
        || (first != NULL && hw_json_length (shown) == 0 && strcmp (name, first) != 0))
      continue;
    if (hw_json_length (shown) == hw_call_get_integer (job->call, "limit")) {
      write_cursor (job, name);
      break;
    }
    item = hw_json_append (shown, hw_json_new_object ());
    hw_json_set_string (item, "name", name);
    hw_json_set_string (item, "cluster", hw_json_get_string (hw_json_at (contexts, i), "cluster"));
    hw_json_set_boolean (item, "current", g_strcmp0 (name, current) == 0);
  }
  if (first != NULL && hw_json_length (shown) == 0)
    return hw_cursor_refuse (error);
  return TRUE;
}

static HwJson *
show_cluster (const Job *job, const HwJson *cluster)
{
  const char *name = hw_json_as_string (get_path (cluster, "metadata.name"));
  HwJson *item;

  if (!is_allowed (job, "namespace_allowlist",
                   hw_json_as_string (get_path (cluster, "metadata.namespace")))
      || !is_allowed (job, "cluster_allowlist", name))
    return NULL;
  item = hw_json_new_object ();
  describe_cluster (cluster, item);
  hw_json_set_boolean (item, "protected", is_protected (job, name));
  return item;
}

static HwJson *
show_task (const Job *job, const HwJson *task, const char *options_key)
{
  HwJson *item;

  if (!is_allowed (job, "cluster_allowlist", hw_json_as_string (get_path (task, "spec.pgCluster"))))
    return NULL;
  item = hw_json_new_object ();
  copy_path (item, "name", task, "metadata.name");
  copy_path (item, "cluster", task, "spec.pgCluster");
  copy_path (item, "repo", task, "spec.repoName");
  copy_path (item, options_key, task, "spec.options");
  hw_json_carry (item, hw_json_get (task, "status"),
                 "state completed error backupType backupName latestRestorableTime");
  return item;
}

static HwJson *
show_backup (const Job *job, const HwJson *backup)
{
  return show_task (job, backup, "type");
}

static HwJson *
show_restore (const Job *job, const HwJson *restore)
{
  return show_task (job, restore, "options");
}

gboolean
list_clusters (Job *job, GError **error)
{
  return list (job, CLUSTERS, show_cluster, error);
}

gboolean
list_backups (Job *job, GError **error)
{
  return list (job, BACKUPS, show_backup, error);
}

gboolean
list_restores (Job *job, GError **error)
{
  return list (job, RESTORES, show_restore, error);
}
