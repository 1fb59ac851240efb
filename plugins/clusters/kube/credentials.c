/* A kubeconfig user's token and certificate, wherever they come from. No error quotes one. */
#include "kube.h"

#define EXEC_SECONDS 60
/* So that a credential does not expire on its way. */
#define MARGIN_SECONDS 10
#define MAX_ERRORS_LENGTH 500

void
credentials_clear (Credentials *credentials)
{
  g_clear_pointer (&credentials->token, g_free);
  g_clear_pointer (&credentials->certificate, g_free);
  g_clear_pointer (&credentials->key, g_free);
}

static char *
dup_exec_info (const HwJson *exec, const HwJson *cluster)
{
  g_autoptr (HwJson) info = hw_json_new_object ();
  HwJson *spec = hw_json_set_object (info, "spec");

  hw_json_carry (info, exec, "apiVersion");
  hw_json_set_string (info, "kind", "ExecCredential");
  hw_json_set_boolean (spec, "interactive", FALSE);
  if (is_true (exec, "provideClusterInfo"))
    hw_json_carry (hw_json_set_object (spec, "cluster"), cluster,
                   "server tls-server-name certificate-authority-data proxy-url");
  return hw_json_to_string (info, HW_JSON_COMPACT);
}

/* It gets the whole environment, which is where a cloud's tools find their own login. */
static HwProgram *
new_exec_program (const HwJson *cluster, const HwJson *user)
{
  const HwJson *exec = hw_json_get (user, "exec"), *arguments = hw_json_get (exec, "args"),
               *variables = hw_json_get (exec, "env");
  const char *command = hw_json_get_string (exec, "command") ?: "";
  g_autofree char *path =
      strchr (command, '/') != NULL
          ? g_canonicalize_filename (command, hw_json_get_string (user, "folder"))
          : g_strdup (command);
  g_autofree char *info = dup_exec_info (exec, cluster);
  g_auto (GStrv) names = g_listenv ();
  HwProgram *program = hw_program_new (path);

  for (guint i = 0; i < hw_json_length (arguments); i++) {
    const HwJson *argument = hw_json_at (arguments, i);
    const char *text = hw_json_as_string (argument) ?: hw_json_as_digits (argument);

    hw_program_add (program, text ?: "", NULL);
  }
  for (GStrv name = names; *name != NULL; name++)
    hw_program_set_variable (program, *name, g_getenv (*name));
  for (guint i = 0; i < hw_json_length (variables); i++) {
    const char *name = hw_json_get_string (hw_json_at (variables, i), "name");

    if (name != NULL && strchr (name, '=') == NULL)
      hw_program_set_variable (program, name,
                               hw_json_get_string (hw_json_at (variables, i), "value") ?: "");
  }
  hw_program_set_variable (program, "KUBERNETES_EXEC_INFO", info);
  return program;
}

/* Returns the ExecCredential's status. */
static HwJson *
run_exec_plugin (const HwJson *cluster, const HwJson *user, GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (HwProgram) program = new_exec_program (cluster, user);
  g_autofree char *output = NULL, *errors = NULL, *shortened = NULL;
  g_autoptr (HwJson) answer = NULL;
  const HwJson *status;

  if (!hw_program_run (program, g_get_monotonic_time () + EXEC_SECONDS * G_TIME_SPAN_SECOND,
                       cancellable, error)) {
    g_prefix_error (error, "the kubeconfig's exec plugin: ");
    return NULL;
  }
  output = hw_program_dup_text (program, HW_PROGRAM_OUTPUT, NULL);
  answer = hw_json_parse (output, -1, NULL);
  status = hw_json_get (answer, "status");
  if (hw_program_get_status (program) == 0
      && (hw_json_get_string (status, "token") ?: hw_json_get_string (status, "clientKeyData"))
             != NULL)
    return hw_json_copy (status);
  errors = g_strstrip (hw_program_dup_text (program, HW_PROGRAM_ERRORS, NULL));
  shortened = g_utf8_substring (errors, 0, MIN (g_utf8_strlen (errors, -1), MAX_ERRORS_LENGTH));
  hw_fail (error, CODE_KUBECONFIG,
           "Log in to the cloud again, and see that kubectl works without asking anything.",
           "the kubeconfig's exec plugin %s%s%s",
           hw_program_has_timed_out (program) ? "ran out of time" : "gave no credential",
           *shortened != '\0' ? ": " : "", shortened);
  return NULL;
}

static gboolean
is_current (const HwJson *status)
{
  const char *text = hw_json_get_string (status, "expirationTimestamp");
  g_autoptr (GDateTime) expiry = text != NULL ? g_date_time_new_from_iso8601 (text, NULL) : NULL;

  return status != NULL
         && (text == NULL
             || (expiry != NULL && g_date_time_to_unix (expiry) > time (NULL) + MARGIN_SECONDS));
}

static gboolean
read_exec_credentials (Credentials *credentials, CredentialCache *cache, const HwJson *cluster,
                       const HwJson *user, gboolean renew, GCancellable *cancellable,
                       GError **error)
{
  g_autofree char *user_text = hw_json_to_string (user, HW_JSON_CANONICAL);
  g_autofree char *key = g_strconcat (hw_json_get_string (cluster, "server"), user_text, NULL);
  /* Held while it runs, so that calls at once do not each start a login. */
  g_autoptr (GMutexLocker) lock = g_mutex_locker_new (&cache->mutex);
  const HwJson *status = hw_json_get (cache->answers, key);

  if (renew || !is_current (status)) {
    HwJson *fresh = run_exec_plugin (cluster, user, cancellable, error);

    if (fresh == NULL)
      return FALSE;
    status = hw_json_set (cache->answers, key, fresh);
  }
  credentials->token = g_strdup (hw_json_get_string (status, "token"));
  credentials->certificate = g_strdup (hw_json_get_string (status, "clientCertificateData"));
  credentials->key = g_strdup (hw_json_get_string (status, "clientKeyData"));
  return TRUE;
}

static gboolean
read_user (Credentials *credentials, const HwJson *user, GError **error)
{
  const HwJson *provider = hw_json_get (hw_json_get (user, "auth-provider"), "config");
  const char *stored =
      hw_json_get_string (provider, "id-token") ?: hw_json_get_string (provider, "access-token");

  if (!read_data_or_file (user, "tokenFile", &credentials->token, error))
    return FALSE;
  if (!read_data_or_file (user, "client-certificate", &credentials->certificate, error))
    return FALSE;
  if (!read_data_or_file (user, "client-key", &credentials->key, error))
    return FALSE;
  if (credentials->token == NULL)
    credentials->token = g_strdup (hw_json_get_string (user, "token") ?: stored);
  if (credentials->token != NULL || credentials->key != NULL
      || (hw_json_get_string (user, "password") == NULL
          && hw_json_kind (hw_json_get (user, "auth-provider")) == HW_JSON_NULL))
    return TRUE;
  return hw_fail (error, CODE_KUBECONFIG, "Use a token, a client certificate or an exec plugin.",
                  "the kubeconfig's user has only a password or an auth-provider, which "
                  "Kubernetes has retired");
}

gboolean
credentials_obtain (Credentials *credentials, CredentialCache *cache, const HwJson *cluster,
                    const HwJson *user, gboolean renew, GCancellable *cancellable, GError **error)
{
  gboolean obtained;

  credentials_clear (credentials);
  if (hw_json_kind (hw_json_get (user, "exec")) == HW_JSON_OBJECT)
    obtained = read_exec_credentials (credentials, cache, cluster, user, renew, cancellable, error);
  else
    obtained = read_user (credentials, user, error);
  if (!obtained)
    return FALSE;
  if ((credentials->certificate == NULL) != (credentials->key == NULL))
    return hw_fail (error, CODE_KUBECONFIG, "Give both.",
                    "the kubeconfig's user has only one of a client certificate and its key");
  if (credentials->token == NULL)
    return TRUE;
  g_strstrip (credentials->token);
  if (!g_regex_match_simple ("\\A[!-~]*\\z", credentials->token, G_REGEX_RAW, 0))
    return hw_fail (error, CODE_KUBECONFIG, "Log in again.",
                    "the kubeconfig's token has characters that no token has");
  return TRUE;
}
