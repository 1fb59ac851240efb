/* Finds and merges kubeconfig files as kubectl does: the first to have a name wins. */
#include "kube.h"

#define IN_CLUSTER_CONTEXT "inClusterContext"
#define IN_CLUSTER "inCluster"

static const char *const lists[][2] = { { "contexts", "context" },
                                        { "clusters", "cluster" },
                                        { "users", "user" } };

gboolean
read_data_or_file (const HwJson *entry, const char *key, char **contents, GError **error)
{
  g_autofree char *data_key = g_strconcat (key, "-data", NULL), *path = NULL;
  const char *data = hw_json_get_string (entry, data_key) ?: "",
             *name = hw_json_get_string (entry, key) ?: "";
  g_autoptr (GError) failure = NULL;
  gsize length;

  if (*data != '\0') {
    g_autofree guchar *bytes = g_base64_decode (data, &length);

    *contents = g_strndup ((const char *) bytes, length);
    if (*contents != NULL && strstr (*contents, "-----BEGIN ") != NULL)
      return TRUE;
    return hw_fail (error, CODE_KUBECONFIG, "Write the kubeconfig again.",
                    "the kubeconfig's %s is not PEM in base64", data_key);
  }
  if (*name == '\0')
    return TRUE;
  path = g_canonicalize_filename (name, hw_json_get_string (entry, "folder"));
  if (!g_file_get_contents (path, contents, NULL, &failure))
    return hw_fail (error, CODE_KUBECONFIG, "Correct the path, or log in again.",
                    "the kubeconfig's %s: %s", key, failure->message);
  return TRUE;
}

static gboolean
merge_list (HwJson *merged, const HwJson *list, const char *inner, const char *folder,
            GError **error)
{
  if (hw_json_kind (list) != HW_JSON_ARRAY && hw_json_kind (list) != HW_JSON_NULL)
    return hw_fail (error, CODE_KUBECONFIG, NULL, "%ss must be a list", inner);
  for (guint i = 0; i < hw_json_length (list); i++) {
    const char *name = hw_json_get_string (hw_json_at (list, i), "name");
    const HwJson *given = hw_json_get (hw_json_at (list, i), inner);
    HwJson *entry;

    if (name == NULL
        || (hw_json_kind (given) != HW_JSON_OBJECT && hw_json_kind (given) != HW_JSON_NULL))
      return hw_fail (error, CODE_KUBECONFIG, NULL, "item %u of %ss must have a name and a %s",
                      i + 1, inner, inner);
    if (hw_json_get (merged, name) != NULL)
      continue;
    entry = hw_json_set_object (merged, name);
    hw_json_merge (entry, given);
    hw_json_set_string (entry, "folder", folder);
  }
  return TRUE;
}

static gboolean
merge_file (HwJson *merged, const char *path, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL),
                  *folder = g_path_get_dirname (absolute), *text = NULL;
  g_autoptr (GError) failure = NULL;
  gsize length;
  g_autoptr (HwJson) file = g_file_get_contents (path, &text, &length, &failure)
                                ? parse_yaml (text, length, &failure)
                                : NULL;
  const char *current = hw_json_get_string (file, "current-context") ?: "";

  if (hw_json_kind (file) != HW_JSON_OBJECT && hw_json_kind (file) != HW_JSON_NULL)
    hw_fail (&failure, CODE_KUBECONFIG, NULL, "it is no kubeconfig");
  for (gsize i = 0; failure == NULL && i < G_N_ELEMENTS (lists); i++)
    merge_list (hw_json_edit (merged, lists[i][0]), hw_json_get (file, lists[i][0]), lists[i][1],
                folder, &failure);
  if (*current != '\0' && hw_json_get (merged, "current") == NULL)
    hw_json_set_string (merged, "current", current);
  if (failure != NULL)
    return hw_fail (error, CODE_KUBECONFIG, "Mend it; `kubectl config view` checks it too.",
                    "the kubeconfig %s cannot be used: %s", absolute, failure->message);
  return TRUE;
}

static gboolean
add_service_account (HwJson *merged, const char *folder, GError **error)
{
  const char *host = g_getenv ("KUBERNETES_SERVICE_HOST") ?: "",
             *port = g_getenv ("KUBERNETES_SERVICE_PORT") ?: "443";
  g_autofree char *server = g_strdup_printf (
      strchr (host, ':') != NULL ? "https://[%s]:%s" : "https://%s:%s", host, port);
  HwJson *context, *cluster, *user;

  if (*host == '\0')
    return hw_fail (
        error, CODE_KUBECONFIG,
        "Set KUBECONFIG or KUBECONFIG_PATH, and leave PERCONA_IN_CLUSTER off outside a pod.",
        "there is no kubeconfig, and this is no pod of a cluster");
  hw_json_set_string (merged, "current", IN_CLUSTER_CONTEXT);
  context = hw_json_set_object (hw_json_edit (merged, "contexts"), IN_CLUSTER_CONTEXT);
  hw_json_set_string (context, "cluster", IN_CLUSTER);
  hw_json_set_string (context, "user", IN_CLUSTER);
  cluster = hw_json_set_object (hw_json_edit (merged, "clusters"), IN_CLUSTER);
  hw_json_set_string (cluster, "server", server);
  hw_json_set_string (cluster, "certificate-authority", "ca.crt");
  hw_json_set_string (cluster, "folder", folder);
  user = hw_json_set_object (hw_json_edit (merged, "users"), IN_CLUSTER);
  hw_json_set_string (user, "tokenFile", "token");
  hw_json_set_string (user, "folder", folder);
  return TRUE;
}

/* Files of the list that are absent are passed over, but no other cluster stands in for them all.
 */
static gboolean
merge_files (HwJson *merged, const char *list, GError **error)
{
  g_auto (GStrv) paths = g_strsplit (list, G_SEARCHPATH_SEPARATOR_S, -1);
  gboolean found = FALSE;

  for (GStrv path = paths; *path != NULL; path++) {
    if (!g_file_test (*path, G_FILE_TEST_EXISTS))
      continue;
    if (!merge_file (merged, *path, error))
      return FALSE;
    found = TRUE;
  }
  if (!found)
    return hw_fail (error, CODE_KUBECONFIG, "Correct that variable.",
                    "no kubeconfig that KUBECONFIG names exists");
  return TRUE;
}

static gboolean
merge_origin (HwJson *merged, const KubeconfigOrigin *origin, GError **error)
{
  g_autofree char *usual = g_build_filename (g_get_home_dir (), ".kube", "config", NULL);
  const char *list = g_getenv ("KUBECONFIG") ?: "";

  if (!origin->in_cluster && origin->path != NULL)
    return merge_file (merged, origin->path, error);
  if (!origin->in_cluster && *list != '\0')
    return merge_files (merged, list, error);
  if (!origin->in_cluster && g_file_test (usual, G_FILE_TEST_EXISTS))
    return merge_file (merged, usual, error);
  return add_service_account (merged, origin->service_account_folder, error);
}

HwJson *
load_kubeconfig (const KubeconfigOrigin *origin, GError **error)
{
  g_autoptr (HwJson) merged = hw_json_new_object ();

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    hw_json_set_object (merged, lists[i][0]);
  if (!merge_origin (merged, origin, error))
    return NULL;
  return g_steal_pointer (&merged);
}
